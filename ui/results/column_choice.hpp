#pragma once

#include <QComboBox>

#include "core/results/table.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

/// Lists a table's columns from `first` on. A table of another width starts again at the first named like `usual`.
inline void offerColumns(QComboBox& box, const Table& table, std::size_t first, const QString& usual) {
  const QSignalBlocker quiet(box);
  QStringList names;
  for (std::size_t column = first; column < table.columns.size(); ++column) names << qt(table.columns[column]);
  const QString chosen = box.count() == names.size() ? box.currentText() : QString();
  box.clear();
  box.addItems(names);
  box.setCurrentIndex(names.contains(chosen) ? box.findText(chosen)
                                             : greater(0, box.findText(usual, Qt::MatchStartsWith)));
}

}  // namespace cellreel::ui
