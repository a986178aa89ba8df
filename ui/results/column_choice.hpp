#pragma once

#include <QComboBox>

#include "core/base/table.hpp"
#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

/// Lists the columns from `first` on. Another number of them starts again at the first match of the first of the
/// `usual` patterns that has one.
inline void offerColumns(QComboBox& box, const std::vector<std::string>& columns, int first, const QStringList& usual) {
  const QSignalBlocker quiet(box);
  const QStringList names = qtList(columns).mid(first);
  const QString chosen = box.count() == names.size() ? box.currentText() : QString();
  box.clear();
  box.addItems(names);
  int index = box.findText(chosen);
  for (const QString& pattern : usual)
    if (index < 0) index = box.findText(pattern, Qt::MatchRegularExpression);
  box.setCurrentIndex(greater(0, index));
}

}  // namespace cellreel::ui
