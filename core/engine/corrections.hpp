#pragma once

#include "core/engine/lane.hpp"

namespace cellreel {

/// The step that applies the user's corrections of cells to a node, or null without any.
std::shared_ptr<const BoundStage> correctionOf(const Recipe& recipe, const Node& cells);
/// The labels that the corrections of cells apply to, if there are any.
std::optional<int> uncorrectedNodeOf(const Plan& plan);
/// The corrections whose cells this recipe does not give. It computes the frames that have any.
std::vector<Edit> unappliedEdits(Lane& lane, const Plan& plan, const Markup& markup);

}  // namespace cellreel
