#include "ui/results/rows_model.hpp"

#include "ui/common/qt_text.hpp"
#include "ui/common/theme.hpp"

namespace cellreel::ui {

void RowsModel::show(std::shared_ptr<const Table> table, std::vector<std::size_t> rows, const TimeUnit& time) {
  beginResetModel();
  table_ = std::move(table);
  rows_ = std::move(rows);
  time_ = time;
  lit_.reset();
  arrange();
  endResetModel();
}

int RowsModel::shownRow(std::size_t tableRow) const {
  const auto found = std::ranges::find(rows_, tableRow);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

QVariant RowsModel::data(const QModelIndex& index, int role) const {
  const std::size_t row = rows_.at(index.row());
  if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
  if (role == Qt::BackgroundRole && lit_ && lit_->at(row)) {
    QColor light = theme::dark.warning;
    light.setAlpha(80);
    return light;
  }
  const double value = table_->at(row, index.column());
  if (role != Qt::DisplayRole || !std::isfinite(value)) return {};
  const Column& column = table_->columns[index.column()];
  return column.words.empty() ? shortNumber(value * column.shownIn(time_).factor, 4) : qt(column.wordOf(value));
}

QVariant RowsModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section >= columnCount({})) return {};
  const Column& column = table_->columns[section];
  if (role == Qt::ToolTipRole) return plainTip(qt(column.name));
  return role == Qt::DisplayRole ? qt(column.shownIn(time_).title) : QVariant();
}

void RowsModel::sort(int column, Qt::SortOrder order) {
  beginResetModel();
  std::tie(sortColumn_, sortSign_) = std::pair(column, order == Qt::AscendingOrder ? 1 : -1);
  arrange();
  endResetModel();
}

void RowsModel::arrange() {
  if (sortColumn_ < 0 || sortColumn_ >= columnCount({})) return;
  // A million rows sort several times faster with their keys at hand.
  std::vector<std::pair<double, std::size_t>> keyed;
  keyed.reserve(rows_.size());
  for (const std::size_t row : rows_) {
    const double value = table_->at(row, sortColumn_);
    keyed.emplace_back(std::isfinite(value) ? sortSign_ * value : HUGE_VAL, row);
  }
  std::ranges::stable_sort(keyed, {}, &std::pair<double, std::size_t>::first);
  std::ranges::transform(keyed, rows_.begin(), &std::pair<double, std::size_t>::second);
}

}  // namespace cellreel::ui
