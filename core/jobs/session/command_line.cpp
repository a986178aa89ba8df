#include "core/jobs/session/command_line.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/shell.hpp"
#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/formats/demo/demo.hpp"

namespace cellreel {
namespace {

/// A built-in name and its changed values where the stages are the same, and otherwise the recipe itself.
std::vector<std::string> recipeWords(Recipe recipe) {
  const auto sameStage = [](const Stage& a, const Stage& b) {
    return a.type == b.type && a.id == b.id && a.enabled == b.enabled && a.input == b.input;
  };
  for (const Recipe& builtIn : builtInRecipes()) {
    if (!recipe.markup.empty() || (recipe.answer != Answer() && recipe.answer != builtIn.answer) ||
        recipe.measure != builtIn.measure || recipe.intensities != builtIn.intensities ||
        !std::ranges::equal(builtIn.stages, recipe.stages, sameStage))
      continue;
    std::vector<std::string> words{"--recipe", builtIn.name};
    for (std::size_t index = 0; index < recipe.stages.size(); ++index)
      for (const auto& [name, value] : recipe.stages[index].arguments.values)
        if (value != builtIn.stages[index].arguments.values.at(name))
          words.insert(words.end(), {"--set", fmt::format("{}.{}={}", recipe.stages[index].id, name, textOf(value))});
    return words;
  }
  recipe.help.clear();
  return {"--recipe", jsonText(toJson(recipe), -1)};
}

}  // namespace

std::string commandLineFor(const MovieChoice& movie, const ExportRequest& request, BackendKind backend,
                           const Path& project) {
  std::vector<std::string> words{"run",
                                 isDemoName(movie.location) ? movie.location : fullPath(movie.location).string()};
  const auto add = [&](const char* flag, const auto& value) {
    words.insert(words.end(), {flag, fmt::format("{}", value)});
  };
  const auto addIfSet = [&](const char* flag, const auto& value) {
    if (value) add(flag, *value);
  };
  if (project.empty())
    std::ranges::copy(recipeWords(withFullPaths(request.recipe)), std::back_inserter(words));
  else
    words.back() = project.string();
  if (request.recipe.allPixels) words.emplace_back("--all-pixels");
  if (movie.options.sequence) words.emplace_back("--sequence");
  if (!movie.options.pattern.empty()) add("--pattern", movie.options.pattern);
  addIfSet("--position", movie.options.position);
  if (movie.options.slicesAs != SlicesAs::Unstated)
    add("--slices-as", movie.options.slicesAs == SlicesAs::Time ? "time" : "depth");
  addIfSet("--stack-channels", movie.options.stackChannels);
  if (movie.options.opensFlat && movie.options.slicesAs == SlicesAs::Unstated && request.source.info().slices == 1 &&
      request.source.info().calibration.zStepInPixels())
    add("--slices-as", "time");
  addIfSet("--stack-slices", movie.options.stackSlices);
  if (!movie.options.channelOrder.empty()) add("--channel-order", joined(movie.options.channelOrder, ","));
  addIfSet("--pixel-size", movie.options.calibration.pixelSizeUm);
  addIfSet("--z-step", movie.options.calibration.zStepUm);
  addIfSet("--interval", movie.options.calibration.frameIntervalS);
  if (request.source.info().channels > 1)
    add("--channel", request.allChannels ? "all" : channelText(request.source.channel()));
  if (request.source.info().slices > 1) add("--z", request.allSlices ? "all" : zText(request.source.z()));
  if (request.range) add("--frames", fmt::format("{}:{}", request.range->first, request.range->last));
  if (!request.stage.empty()) add("--stage", request.stage);
  add("--backend", nameOf(backend));
  for (const auto& [flag, path] : {std::pair{"--out", request.path},
                                   {"--table", request.table},
                                   {"--ctc", request.ctc},
                                   {"--geff", request.geff},
                                   {"--trackmate", request.trackMate}})
    if (!path.empty()) add(flag, path.string());
  return cliLine(std::move(words));
}

}  // namespace cellreel
