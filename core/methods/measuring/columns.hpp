#pragma once

#include <array>
#include <map>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/base/table.hpp"

namespace cellreel {

/// So many rows of a table stay in a processor's cache, and are worth a thread's while.
constexpr int cellsTogether = 256;

/// The values of one measured stage in one frame, by column name. What is not set stays blank.
class Columns {
 public:
  using Values = std::map<std::string, double>;

  /// `everywhere` holds for the frame and for each of its cells.
  Columns(Table emptyCells, const Values& everywhere);

  /// One row for each cell, in the order of their labels.
  void addCells(int count);

  /// Sets a column of the cells to `valueOf(rank)`. Ranks count from 1, as in the tables that operations yield. It may
  /// be called from several threads.
  void fill(const std::string& name, const auto& valueOf) {
    fillSeveral({name}, [&](int rank) { return std::array{static_cast<double>(valueOf(rank))}; });
  }
  /// The same, and faster than one by one. `valuesOf(rank)` gives a std::array in the order of `names`.
  void fillSeveral(const std::vector<std::string>& names, const auto& valuesOf) {
    using Means = std::array<FiniteMean, std::tuple_size_v<decltype(valuesOf(1))>>;
    const std::vector<std::size_t> places = placesOf(names);
    std::vector<Means> byStretch(cells_.rowCount() / cellsTogether + 1);
    parallelInStretches(static_cast<int>(cells_.rowCount()), cellsTogether, [&](int first, int end) {
      Means means;
      for (int row = first; row < end; ++row)
        for (std::size_t index = 0; const double value : valuesOf(row + 1)) {
          cells_.values[row * cells_.columns.size() + places.at(index)] = value;
          means[index++].add(value);
        }
      byStretch[first / cellsTogether] = means;
    });
    for (std::size_t index = 0; index < places.size(); ++index) {
      FiniteMean& mean = means_[names[index]] = {};
      for (const Means& means : byStretch) mean.add(means.at(index));
    }
  }

  bool isFilled(const std::string& name) const { return means_.contains(name); }
  std::vector<double> ofCells(const std::string& name) const { return cells_.column(name); }
  /// Of the finite values in a filled column of the cells.
  double meanOf(const std::string& name) const { return means_.at(name).value(); }
  Table takeCells() { return std::move(cells_); }

  Values frame;

 private:
  std::vector<std::size_t> placesOf(const std::vector<std::string>& names) const;

  Table cells_;
  std::vector<double> newRow_;
  /// Taken while filling, since reading a column back costs as much as writing all of them.
  std::map<std::string, FiniteMean> means_;
};

}  // namespace cellreel
