#pragma once

#include "core/engine/lane.hpp"
#include "core/engine/plan.hpp"

namespace cellreel {

/// Gives the plan's next stage the `MeasuredInput` that has its `columnsRead`, and the nodes that this measures.
/// Returns a key for all else that the values depend on. Throws if the table has no such column.
Key supplyColumns(Engine& engine, Plan& plan, BoundStage& stage);

/// One frame of a stage that gives labels.
Table cellTableOf(Lane& lane, Plan plan, int stage, int frame);

}  // namespace cellreel
