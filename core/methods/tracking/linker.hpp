#pragma once

#include <functional>

#include "core/methods/tracking/lineage.hpp"
#include "core/methods/tracking/motion_model.hpp"

namespace cellreel {

struct LinkSettings {
  Size frame;
  MotionModel motion;
  /// The longest step between two frames.
  double reach = 1;
  /// The most frames in a row from which a cell may be absent. Missing frames do not count.
  int gap = 2;
  bool divisions = true;
  /// The fewest frames from a birth to the next division.
  int minCycle = 0;
  /// A few cells may go farther than `reach`.
  bool fastCells = true;
};

/// Links each frame's cells to the tracks so far by optimal assignment, and then reviews the links with the frames
/// around them. `report` may throw, to cancel.
Links linkCells(const MovieDetections& movie, const LinkSettings& settings,
                const std::function<void(double share)>& report = {});

}  // namespace cellreel
