#pragma once

#include <array>
#include <functional>
#include <map>

#include "core/base/table.hpp"

namespace cellreel {

/// Some columns of the cells, and how to get their values.
struct ColumnFill {
  /// `valuesOf(rank)` gives a std::array in the order of `names`. Ranks count from 1, as in the tables that operations
  /// yield. It may be called from several threads.
  template <std::size_t Count>
  ColumnFill(const std::string (&columns)[Count], const auto& valuesOf)
      : names(columns, columns + Count), write([valuesOf](int rank, double* values) {
          const std::array<double, Count> own = valuesOf(rank);
          return std::ranges::copy(own, values).out;
        }) {}

  /// The rows of a table, which must outlive it.
  explicit ColumnFill(const Table& table)
      : names(namesOf(table.columns)), write([&table](int rank, double* values) {
          return std::copy_n(&table.values[(rank - 1) * table.columns.size()], table.columns.size(), values);
        }) {}

  std::vector<std::string> names;
  /// Returns the end of what it wrote.
  std::function<double*(int rank, double* values)> write;
};

/// The values of one measured stage in one frame, by column name. What is not set stays blank.
class Columns {
 public:
  using Values = std::map<std::string, double>;

  /// `everywhere` holds for the frame and for each of its cells. Unless they `areCells`, cut objects count as whole.
  Columns(Table emptyCells, const Values& everywhere, bool areCells);

  /// One row for each cell, in the order of their labels.
  void addCells(int count, const std::vector<ColumnFill>& fills);

  /// Sets a column of the cells to `valueOf(rank)`; see ColumnFill.
  void fill(const std::string& name, const auto& valueOf) {
    fillSeveral({ColumnFill({name}, [&](int rank) { return std::array{static_cast<double>(valueOf(rank))}; })});
  }
  /// In one pass over the rows, which is faster than one by one.
  void fillSeveral(const std::vector<ColumnFill>& fills) { fillRows(fills, {}); }

  bool isFilled(const std::string& name) const { return means_.contains(name); }
  std::vector<double> ofCells(const std::string& name) const { return cells_.column(name); }
  /// The `CellMean` of a column that was filled with `cutColumn`, or after it.
  double meanOf(const std::string& name) const { return means_.at(name); }
  const Table& cells() const { return cells_; }
  Table takeCells() { return std::move(cells_); }

  Values frame;

 private:
  /// Each row first becomes `start`, unless that is empty.
  void fillRows(const std::vector<ColumnFill>& fills, const std::vector<double>& start);

  Table cells_;
  std::vector<double> newRow_;
  bool areCells_;
  /// Taken while filling, since reading a column back costs as much as writing all of them.
  Values means_;
};

}  // namespace cellreel
