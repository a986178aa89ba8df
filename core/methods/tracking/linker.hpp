#pragma once

#include <functional>
#include <optional>

#include "core/methods/tracking/links.hpp"
#include "core/methods/tracking/motion_model.hpp"

namespace cellreel {

constexpr int usualGap = 5;

struct LinkSettings {
  Size frame;
  MotionModel motion;
  /// The longest step between two frames.
  double reach = 1;
  /// The most frames in a row from which a cell may be absent. Missing frames do not count.
  int gap = usualGap;
  bool divisions = true;
  /// The fewest frames from a birth to the next division; by default from how fast the cells grow.
  std::optional<int> minCycle{};
  /// Cells may go farther than `reach`, if their motion leads there.
  bool fastCells = true;
  /// Of each frame, in any unit.
  std::vector<double> times{};
};

/// Learns a model of the movie from trial links, and links all frames by it. The doubts are those of the model alone.
/// `report` may throw, to cancel.
Links linkCells(const MovieDetections& movie, const LinkSettings& settings,
                const std::function<void(double share)>& report = {});

}  // namespace cellreel
