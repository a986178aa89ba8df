#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "core/base/table.hpp"

namespace cellreel::ui {

/// Some of a table's rows, in a chosen order.
class RowsModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(std::shared_ptr<const Table> table, std::vector<std::size_t> rows, const TimeUnit& time = {});
  /// By the table's rows; null for none.
  void setLit(std::shared_ptr<const std::vector<bool>> lit) { lit_ = std::move(lit); }
  /// Between the rows on screen and the table's; -1 if it is not shown.
  std::size_t tableRow(int row) const { return rows_.at(row); }
  int shownRow(std::size_t tableRow) const;

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(rows_.size()); }
  int columnCount(const QModelIndex& /*parent*/) const override {
    return table_ ? static_cast<int>(table_->columns.size()) : 0;
  }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  void arrange();

  std::shared_ptr<const Table> table_;
  std::vector<std::size_t> rows_;
  TimeUnit time_;
  std::shared_ptr<const std::vector<bool>> lit_;
  int sortColumn_ = -1;
  int sortSign_ = 1;
};

}  // namespace cellreel::ui
