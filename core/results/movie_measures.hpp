#pragma once

#include "core/engine/binding.hpp"
#include "core/results/summary.hpp"

namespace cellreel {

/// The tables of one measured stage over a whole movie, in memory.
struct MovieMeasures {
  std::string id;
  std::vector<Rate> rates;
  Table cells;
  Table frames;
  /// Without columns unless the cells are tracked.
  Table tracks;
  std::shared_ptr<const Lineage> lineage;
  /// Each frame's first row of `cells`, and then their number.
  std::vector<std::size_t> firstRows;
  /// The frames that fits leave out.
  std::set<int> unfit{};

  std::optional<std::size_t> rowOf(int frame, u32 label) const;
  std::optional<std::size_t> rowNearest(int frame, Point point) const;
  u32 labelIn(std::size_t row) const { return static_cast<u32>(cells.at(row, cells.indexOf("label"))); }
  Point centreIn(std::size_t row) const {
    return {cells.at(row, cells.indexOf("x_px")), cells.at(row, cells.indexOf("y_px"))};
  }
};

/// One for each measured stage. Frames whose labels are as they were in an earlier call are not computed again.
std::vector<MovieMeasures> measureMovie(Lane& lane, Plan plan, const Progress& progress = {});

}  // namespace cellreel
