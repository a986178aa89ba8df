#pragma once

#include <numbers>

#include "core/base/point.hpp"
#include "core/methods/learning/cell_finder.hpp"
#include "core/methods/measuring/size_estimate.hpp"

namespace cellreel {

/// What the network makes of a part of a picture, if it takes the cells to be `assumedDiameter` wide.
struct SizeTrial {
  /// The part is the square around `middle` that has `workingSide` at the network's scale. With `mirrored` the network
  /// sees it with x and y swapped, so that its mistakes are others.
  SizeTrial(Worker& worker, const Frame& weights, const CellPicture& picture, double assumedDiameter, Point middle,
            double workingSide, bool mirrored);

  SizeEstimate estimate() const;

  op::Box box;
  /// Its labels cover the box.
  FoundCells found;
};

/// How alike two trials' cells are where their boxes meet.
struct Agreement {
  Agreement() = default;
  Agreement(Worker& worker, const SizeTrial& a, const SizeTrial& b);

  /// From 0 to 1: the share of the cells that have a twin, each weighted by its intersection over union with that.
  double quality() const { return cells > 0 ? 2 * twinOverlap / cells : 0; }

  /// Of both trials together.
  double cells = 0;
  double twins = 0;
  double twinOverlap = 0;
};

/// A trial, and how alike its cells are in a mirrored view that takes them to be one step of the ladder larger.
struct CheckedTrial {
  static constexpr double step = std::numbers::sqrt2;

  /// It looks at the picture's busiest part.
  CheckedTrial(Worker& worker, const Frame& weights, const CellPicture& picture, double assumedDiameter,
               double workingSide, const std::function<bool(const SizeEstimate&)>& isWorthChecking);

  Point middle;
  SizeTrial trial;
  /// Of no cells, unless it was worth checking.
  Agreement agreement;
};

/// A median in which large and sure cells count for more than specks; 0 without cells.
double diameterOf(std::vector<FoundCell> cells);
/// The middle of the square of this side that shows the most, so that a sparse field's few cells are in it.
Point busiestPlace(Worker& worker, const Frame& frame, double side);

}  // namespace cellreel
