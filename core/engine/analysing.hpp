#pragma once

#include "core/base/progress.hpp"
#include "core/engine/lane.hpp"

namespace cellreel {

/// Runs an analysis of the stage that comes after those of `plan`, and that reads `inputs`.
Findings analyse(Lane& lane, const Plan& plan, const BoundStage& stage, const Analysis& analysis,
                 const InputNodes& inputs, const TrackingInput& tracking, const Progress& progress);

}  // namespace cellreel
