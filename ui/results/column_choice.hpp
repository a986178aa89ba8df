#pragma once

#include <QComboBox>

#include "core/base/table.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

/// Lists the columns from `first` on. Another number of them starts again at the first named like `usual`.
inline void offerColumns(QComboBox& box, const std::vector<std::string>& columns, std::size_t first,
                         const QString& usual) {
  const QSignalBlocker quiet(box);
  QStringList names;
  for (std::size_t column = first; column < columns.size(); ++column) names << qt(columns[column]);
  const QString chosen = box.count() == names.size() ? box.currentText() : QString();
  box.clear();
  box.addItems(names);
  box.setCurrentIndex(names.contains(chosen) ? box.findText(chosen)
                                             : greater(0, box.findText(usual, Qt::MatchStartsWith)));
}

}  // namespace cellreel::ui
