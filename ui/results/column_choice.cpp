#include "ui/results/column_choice.hpp"

#include <QRegularExpression>

#include <QAbstractItemView>

#include "ui/common/qt_text.hpp"

namespace cellreel::ui {

void addColumns(QComboBox& box, const std::vector<Column>& columns, const Clock& clock, const QString& prefix) {
  for (const bool measures : {true, false}) {
    if (box.count() > 0) box.insertSeparator(box.count());
    for (const Column& column : columns) {
      if ((column.kind == ColumnKind::Measure) != measures) continue;
      box.addItem(prefix + qt(clock.quantityOf(column).title), qt(column.name));
      box.setItemData(box.count() - 1, plainTip(qt(column.name)), Qt::ToolTipRole);
    }
  }
  box.view()->setMinimumWidth(lesser(500, box.view()->sizeHintForColumn(0) + 24));
}

void offerColumns(QComboBox& box, std::vector<Column> columns, const Clock& clock, const QStringList& usual) {
  const QSignalBlocker quiet(box);
  std::erase_if(columns, [](const Column& column) { return column.name == "frame" || column.name == "time_s"; });
  const bool areTheSame = box.property("columns").toUInt() == columns.size();
  const QVariant chosen = areTheSame ? box.currentData() : QVariant();
  box.setProperty("columns", static_cast<uint>(columns.size()));
  box.clear();
  addColumns(box, columns, clock);
  int index = chosen.isValid() ? box.findData(chosen) : -1;
  for (const QString& pattern : usual)
    if (index < 0) index = box.findData(pattern, Qt::UserRole, Qt::MatchRegularExpression);
  box.setCurrentIndex(greater(0, index));
}

QStringList patternsOf(const std::vector<Column>& columns, bool Column::* isWanted) {
  QStringList patterns;
  for (const Column& column : columns)
    if (column.*isWanted) patterns << QRegularExpression::anchoredPattern(QRegularExpression::escape(qt(column.name)));
  return patterns;
}

QStringList tellingColumns(const std::vector<Column>& columns, const Answer& answer) {
  QStringList patterns;
  for (const std::string& measure : answer.measures)
    patterns << QRegularExpression::wildcardToRegularExpression(qt(measure));
  // The columns of assays come after those that every table has, of which the count says most.
  std::vector lastFirst(columns.rbegin(), columns.rend());
  std::erase_if(lastFirst, [](const Column& column) { return column.name == "confluence_percent"; });
  return patterns << patternsOf(lastFirst, &Column::isTrace) << patternsOf(lastFirst, &Column::usual);
}

std::string chosenColumn(const QComboBox& box) {
  return box.currentData().toString().toStdString();
}

}  // namespace cellreel::ui
