#include "app/cli/commands.hpp"
#include "core/jobs/teach/imitation.hpp"

namespace cellreel::cli {

std::vector<Example> examplesLikeRecipe(Lane& lane, const TeachArguments& arguments, const Progress& progress) {
  const auto movies = static_cast<int>(arguments.projects.size());
  const int framesOfEach = (imitatedFrames + movies - 1) / movies;
  std::vector<Example> examples;
  for (int index = 0; index < movies; ++index) {
    MovieArguments movie{arguments.projects[index], {}, arguments.images.selection};
    const std::optional<Recipe> ofProject = unfoldProject(movie);
    Recipe recipe = arguments.like.load(ofProject);
    // Corrections belong to one position of one movie.
    if (!ofProject) recipe.markup = {};
    const int positions = ofProject ? 1 : openSource(movie, recipe.selection).info().positions;

    std::map<int, std::vector<int>> turnsOfPositions;
    for (int turn = 0; turn < framesOfEach; ++turn)
      turnsOfPositions[spreadOver(positions, turn, framesOfEach)].push_back(turn);
    for (const auto& [position, turns] : turnsOfPositions) {
      if (positions > 1) movie.options.position = position;
      const Source source(openMovie(movie.location, movie.options), movie.selection.orElse(recipe.selection));
      // The movies take different times, since cells grow denser.
      std::set<int> frames;
      for (const int turn : turns)
        frames.insert(spreadOver(source.frameCount(), turn * movies + index, framesOfEach * movies));
      std::ranges::move(examplesLike(lane, source, recipe, frames, progress), std::back_inserter(examples));
    }
  }
  return examples;
}

}  // namespace cellreel::cli
