#include "core/jobs/export/recipe_choice.hpp"

#include <fmt/format.h>

#include "core/engine/recipe/graph.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/export/result_recipe.hpp"

namespace cellreel {

Recipe withTracksFrom(Recipe recipe, const std::string& path) {
  if (lastTracker(recipe) < 0) {
    const int cells = measuredStages(recipe).front();
    const Kind kind = kindOf(recipe, cells);
    const std::string input = kind == Kind::Grey || cells + 1 == std::ssize(recipe.stages) ? "" : idOf(recipe, cells);
    if (kind != Kind::Labels) {
      recipe.stages.push_back(recipe.makeStage(kind == Kind::Mask ? "label" : "labels_from"));
      recipe.stages.back().input = input;
      if (kind == Kind::Grey) recipe.stages.back().set("path", path);
      recipe.measure.clear();
    }
    recipe.stages.push_back(recipe.makeStage("track"));
    if (kind == Kind::Labels) recipe.stages.back().input = input;
  }
  recipe.stages[lastTracker(recipe)].set("from", path);
  return recipe;
}

Recipe RecipeChoice::load(const std::optional<Recipe>& otherwise) const {
  Recipe loaded = recipe.empty() ? otherwise.value_or(Recipe()) : loadRecipeOrResult(recipe);
  if (otherwise && std::ranges::count(builtInRecipes(), recipe, &Recipe::name) > 0)
    loaded = withModelsOf(*otherwise, loaded);
  if (!labels.empty()) {
    Stage imported = loaded.makeStage("labels_from");
    imported.set("path", labels);
    loaded.stages.insert(loaded.stages.begin(), imported);
  }
  if (!tracks.empty()) loaded = withTracksFrom(std::move(loaded), tracks);
  if (otherwise && loaded.markup.empty()) loaded.markup = otherwise->markup;
  loaded.allPixels = loaded.allPixels || allPixels;
  for (const std::string& setting : settings) loaded.apply(setting);
  if (!labels.empty() && !isUsed(loaded, 0))
    throw InputError(
        fmt::format("The recipe neither reads nor measures the labels. Name '{}' where it takes cells, with --set "
                    "STAGE.PARAMETER={}, or use a recipe that starts from labels.",
                    loaded.stages.front().id, loaded.stages.front().id));
  return loaded;
}

}  // namespace cellreel
