#include "app/cli/follow.hpp"

#include <fmt/format.h>

#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"
#include "core/engine/backend_choice.hpp"
#include "core/engine/recipe/chain_check.hpp"
#include "core/formats/live/growing_movie.hpp"
#include "core/jobs/follow/live_analysis.hpp"

namespace cellreel::cli {
namespace {

void printFrame(const LiveFindings& findings, int frame) {
  std::vector<std::string> facts;
  for (const LiveFindings::Measured& stage : findings.stages) {
    const Table& rows = stage.tables.frame;
    if (const double count = rows.at(frame, rows.indexOf("count")); std::isfinite(count))
      facts.push_back(fmt::format("{} {}", count, findings.stages.size() > 1 ? stage.id : "found"));
  }
  if (findings.check.faults.contains(frame)) facts.push_back(findings.check.textAt(frame));
  fmt::print(stderr, "Frame {}: {}\n", frame, facts.empty() ? "read" : joined(facts));
  for (const std::string& warning : findings.warningsAt(frame)) fmt::print(stderr, "Warning: {}\n", warning);
}

}  // namespace

void followRecording(Engines& engines, const RunArguments& arguments, const Recipe& recipe,
                     const std::function<void(const Source&)>& onFirstFrames) {
  requireSound(recipe);
  const TerminalProgress signals;
  const MovieArguments& named = arguments.movie;
  fmt::print(stderr, "Following {} until nothing has come for {:g} s.\n", inQuotes(named.location), *arguments.followS);
  GrowingMovie recording(named.location, named.options);
  std::optional<LiveAnalysis> analysis;
  int printed = 0;
  std::string lastProblem;
  while (const auto movie = recording.waitForMore(*arguments.followS, signals.stopToken())) {
    if (!analysis) {
      onFirstFrames(Source(movie));
      analysis.emplace(chooseEngine(engines, arguments.backend, recipe, movie->info().size), recipe,
                       named.selection.orElse(recipe.selection), signals.stopToken());
    }
    const std::string problem = analysis->catchUp(movie, [&](int frame) {
      if (frame < printed) return;
      printFrame(analysis->findings(), frame);
      printed = frame + 1;
    });
    if (std::exchange(lastProblem, problem) != problem && !problem.empty()) printNotices({problem});
  }
}

}  // namespace cellreel::cli
