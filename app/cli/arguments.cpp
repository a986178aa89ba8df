#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/engine/recipe/graph.hpp"
#include "core/jobs/export/result_recipe.hpp"
#include "core/jobs/session/project.hpp"

namespace cellreel::cli {

Recipe RecipeArguments::load(const std::optional<Recipe>& otherwise) const {
  Recipe loaded = recipe.empty() ? otherwise.value_or(Recipe()) : loadRecipeOrResult(recipe);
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
        fmt::format("The recipe neither reads nor measures the labels. Name '{}' where it takes cells, as in --set "
                    "foci.parents={}.",
                    loaded.stages.front().id, loaded.stages.front().id));
  return loaded;
}

std::optional<Recipe> unfoldProject(MovieArguments& arguments) {
  if (extensionOf(arguments.location) != projectExtension) return {};
  const Project project = overridden(loadProject(arguments.location), arguments.options);
  arguments = {project.movie.location, project.movie.options, arguments.selection.orElse(project.recipe.selection)};
  return project.recipe;
}

Source openSource(const MovieArguments& arguments, const Selection& otherwise) {
  Source source(openMovie(arguments.location, arguments.options), arguments.selection.orElse(otherwise));
  if (const int length = source.info().sequenceLength; length > 0)
    printNotices(
        {fmt::format("This is one of {} files named alike. Pass --sequence to open them as a movie.", length)});
  return source;
}

}  // namespace cellreel::cli
