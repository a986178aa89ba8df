#pragma once

#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

/// The levels between which a frame's bright objects lie.
struct ObjectLevels {
  ObjectLevels(Worker& worker, const Frame& frame, const Frame& included = {});

  /// Beyond the background's noise, and beyond what is very faint beside the usual object.
  double floor = 0;
  /// Three times as bright as the usual object; infinite if there is none.
  double ceiling = HUGE_VAL;
};

/// Settles a threshold's `floor` and `ceiling`.
Findings measureObjectLevels(const AnalysisRun& run);
/// Cuts each object at the same share of its own height, which suits dim and bright ones side by side.
Frame cutAtMidrange(const StageRun& run);

}  // namespace cellreel::stages
