#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/jobs/session/project.hpp"

namespace cellreel::cli {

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
