#include "core/jobs/session/recipe_edits.hpp"

#include <fmt/format.h>

#include "core/engine/recipe/graph.hpp"
#include "core/methods/signals/cell_signal.hpp"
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

std::optional<int> stageWithStimuli(const Recipe& recipe) {
  for (auto index = static_cast<int>(recipe.stages.size()) - 1; index >= 0; --index)
    if (recipe.stages[index].enabled && recipe.stages[index].type->display.stimuli) return index;
  return {};
}

void toggleStimulus(Recipe& recipe, const MovieInfo& movie, int frame) {
  const std::optional<int> index = stageWithStimuli(recipe);
  if (!index) return;
  const std::vector<double> ofFrames = movie.timesOrFrames();
  std::vector<double> times = stimuliOf(recipe, movie);
  if (std::erase_if(times, [&](double time) { return frameFrom(ofFrames, time) == frame; }) == 0)
    times.push_back(ofFrames.at(frame));
  std::ranges::sort(times);
  Stage& stage = recipe.stages[*index];
  const Parameter& parameter = *std::ranges::find(stage.type->parameters, ParameterType::Times, &Parameter::type);
  stage.set(parameter.name, times.empty() ? parameter.fallback : fmt::format("{:.8g}", fmt::join(times, " ")));
}

}  // namespace cellreel
