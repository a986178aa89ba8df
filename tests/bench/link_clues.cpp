// Prints each link's clues as CSV, for `training/fit_doubts.py`. Usage: cellreel-link-clues MOVIE RECIPE

#include <fmt/ranges.h>

#include "core/engine/binding.hpp"
#include "core/engine/engines.hpp"
#include "core/engine/plan_facts.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/tracking/hindsight.hpp"
#include "core/methods/tracking/link_clues.hpp"
#include "core/methods/tracking/linking.hpp"

namespace cellreel {
namespace {

void printClues(const Source& source, Recipe recipe) {
  recipe.apply("track.settle=false");
  const Engines engines([] { return GpuProbe(); }, {});
  Lane lane(engines.cpu());
  const auto lineage = lineageOf(*bindRecipe(lane, source, recipe).stages().at(lastTracker(recipe)));
  const MovieDetections& movie = lineage->detections;
  const LinkSettings settings = linkSettingsFor(movie, source.size(), source.info().timesOrFrames());
  Links links = linkCells(movie, settings);
  LinkGraph graph(movie, settings, links);
  graph.review();
  const auto clues = cluesOf(graph);
  const std::set<Visit> flecks = flecksIn(graph);
  for (int frame = 0; frame < source.frameCount(); ++frame)
    for (const Visit visit : graph.visitsIn(frame))
      if (links[visit].before && !flecks.contains(visit))
        fmt::print("{},{},{}\n", frame, lineage->idOf(visit), fmt::join(clues[frame][visit.cell], ","));
}

}  // namespace
}  // namespace cellreel

int main(int argc, char** argv) try {
  if (argc != 3) throw cellreel::InputError("Usage: cellreel-link-clues MOVIE RECIPE");
  cellreel::printClues(cellreel::Source(cellreel::openMovie(argv[1])), cellreel::loadRecipe(argv[2]));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
