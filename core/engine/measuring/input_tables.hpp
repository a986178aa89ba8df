#pragma once

#include "core/engine/measuring/measurer.hpp"
#include "core/engine/plan_builder.hpp"

// The table of a stage's input, at that point of the recipe.
namespace cellreel {

/// The input comes first. The others matter because the background lies outside them all.
std::vector<int> stagesMeasuredWith(const Plan& plan, int input);
/// It reads only the channels that these columns need, so that one which some frames lack does not take those away.
Measurer measurerOfColumns(Lane& lane, const Plan& plan, int input, const std::vector<std::string>& columns);

/// Sets the columns and the parts of the next stage, which has `Ports::tables`. Returns a key for their values.
Key offerTables(PlanBuilder& builder, BoundStage& stage);
/// See `InputTables::tracesOf`.
std::vector<Traces> tracesOf(Lane& lane, const Plan& plan, int input, const std::vector<std::string>& columns,
                             const std::string& task, const std::function<void(double share)>& report);

/// One frame of a stage that gives labels.
Table cellTableOf(Lane& lane, const Plan& plan, int stage, int frame);

}  // namespace cellreel
