#pragma once

#include <QComboBox>

#include "core/base/table.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

/// Lists the columns from `first` on. Another number of them starts again at the first match of the first of the
/// `usual` patterns that has one.
inline void offerColumns(QComboBox& box, const std::vector<std::string>& columns, std::size_t first,
                         const QStringList& usual) {
  const QSignalBlocker quiet(box);
  QStringList names;
  for (std::size_t column = first; column < columns.size(); ++column) names << qt(columns[column]);
  const QString chosen = box.count() == names.size() ? box.currentText() : QString();
  box.clear();
  box.addItems(names);
  int index = box.findText(chosen);
  for (const QString& pattern : usual)
    if (index < 0) index = box.findText(pattern, Qt::MatchRegularExpression);
  box.setCurrentIndex(greater(0, index));
}

}  // namespace cellreel::ui
