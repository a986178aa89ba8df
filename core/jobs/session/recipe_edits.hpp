#pragma once

#include "core/engine/recipe/recipe.hpp"
#include "core/methods/measuring/gate.hpp"

namespace cellreel {

/// Ends the recipe with a gate on a measured stage, whose tables then hold the cells that stay. A mask gets a stage
/// that numbers its objects, which is then measured in its place.
void addGate(Recipe& recipe, std::string measured, const Gate& gate, bool keepsInside);

/// Starts the recipe with a crop to a shape's box, or moves the crop that it starts with.
void cropTo(Recipe& recipe, const Shape& shape, Size movie);

/// The last stage that is told of stimuli.
std::optional<int> stageWithStimuli(const Recipe& recipe);
/// Gives that stage a stimulus at a frame, or takes away the one that is there.
void toggleStimulus(Recipe& recipe, const MovieInfo& movie, int frame);

}  // namespace cellreel
