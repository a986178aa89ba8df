#include "core/jobs/session/recipe_edits.hpp"

#include <fmt/format.h>

#include "core/engine/recipe/graph.hpp"
#include "core/stages/gating.hpp"

namespace cellreel {

void addGate(Recipe& recipe, std::string measured, const Gate& gate, bool keepsInside) {
  const auto index = recipe.indexOf(measured);
  if (!index) throw InputError(fmt::format("The recipe no longer has the stage '{}'.", measured));
  if (recipe.stages.size() + 2 > maxStages)
    throw InputError(fmt::format("A recipe holds at most {} stages.", maxStages));
  if (recipe.measure.empty()) recipe.measure = {measured};
  const auto append = [&](std::string_view type) -> Stage& {
    Stage stage = recipe.makeStage(type);
    if (recipe.stages.back().id != measured) stage.input = measured;
    return recipe.stages.emplace_back(stage);
  };
  if (kindOf(recipe, *index) == Kind::Mask) {
    const std::string numbered = append("label").id;
    std::ranges::replace(recipe.measure, measured, numbered);
    measured = numbered;
  }
  append(stages::gateType).arguments = stages::argumentsOf(gate, keepsInside);
}

void cropTo(Recipe& recipe, const Shape& shape, Size movie) {
  if (recipe.stages.empty() || recipe.stages.front().type->name != "crop")
    recipe.stages.insert(recipe.stages.begin(), recipe.makeStage("crop"));
  Stage& crop = recipe.stages.front();
  crop.enabled = true;
  const auto setSide = [&](const char* start, const char* length, double low, double high, int side) {
    const double first = clamped<double>(std::ceil(low), 0, side - 1);
    crop.set(start, first);
    crop.set(length, clamped<double>(std::floor(high), first, side - 1) - first + 1);
  };
  const auto [low, high] = boundsOf(shape.points);
  setSide("left", "width", low.x, high.x, movie.width);
  setSide("top", "height", low.y, high.y, movie.height);
}

}  // namespace cellreel
