#include "core/jobs/export/recipe_choice.hpp"

#include <fmt/format.h>

#include "core/engine/recipe/graph.hpp"
#include "core/engine/recipe/recipe_paths.hpp"
#include "core/jobs/export/result_recipe.hpp"

namespace cellreel {

Recipe RecipeChoice::load(const std::optional<Recipe>& otherwise) const {
  Recipe loaded = recipe.empty() ? otherwise.value_or(Recipe()) : loadRecipeOrResult(recipe);
  if (otherwise && std::ranges::count(builtInRecipes(), recipe, &Recipe::name) > 0)
    loaded = withModelsOf(*otherwise, loaded);
  if (!labels.empty()) {
    Stage imported = loaded.makeStage("labels_from");
    imported.set("path", labels);
    loaded.stages.insert(loaded.stages.begin(), imported);
  }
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
