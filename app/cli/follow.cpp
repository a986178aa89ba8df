#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_check.hpp"
#include "core/jobs/follow/following.hpp"

namespace cellreel::cli {
namespace {

void printFrame(const LiveFindings& findings, int frame) {
  std::vector<std::string> facts;
  for (const MovieTables& stage : findings.stages) {
    const Table& rows = stage.frames;
    if (const double count = rows.at(frame, rows.indexOf("count")); std::isfinite(count))
      facts.push_back(fmt::format("{} {}", count, findings.stages.size() > 1 ? stage.id : "found"));
  }
  if (findings.check.faults.contains(frame)) facts.push_back(findings.check.textAt(frame));
  const char* otherwise = findings.stages.empty() ? "read" : "not measured";
  fmt::print(stderr, "Frame {}: {}\n", frame, facts.empty() ? otherwise : joined(facts));
  for (const std::string& warning : findings.warningsAt(frame)) fmt::print(stderr, "Warning: {}\n", warning);
}

}  // namespace

void followOnTheTerminal(Engines& engines, const RunArguments& arguments, const Recipe& recipe,
                         const std::function<void(const Source&)>& onFirstFrames) {
  requireSound(recipe);
  const TerminalProgress signals;
  const MovieArguments& named = arguments.movie;
  fmt::print(stderr, "Following {} until nothing has come for {:g} s.\n", inQuotes(named.location), *arguments.followS);
  followRecording(engines,
                  {named.location, named.options, recipe, named.selection.orElse(recipe.selection), arguments.backend,
                   *arguments.followS},
                  {.onBeginning = onFirstFrames,
                   .onFrame = printFrame,
                   .onCaughtUp = [](const LiveFindings& /*findings*/) {},
                   .onNotice = [](const std::string& notice) { printNotices({notice}); }},
                  signals.stopToken());
}

}  // namespace cellreel::cli
