#include "core/stages/assays/following.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace cellreel::stages {
namespace {

/// Most programs number the cells of each frame afresh, and then a number jumps from place to place.
bool numbersStayInPlace(const AnalysisRun& run) {
  double pixels = 0;
  double renumbered = 0;
  for (const int frame : run.sampleFrames) {
    const Frame first = keptOnHost(run.worker, run.input(frame));
    const Frame second = run.worker.download(run.input(lesser(frame + 1, run.frameCount - 1)));
    for (std::size_t index = 0; const u32 before : first.values<const u32>())
      if (const u32 after = second.values<const u32>()[index++]; before != 0 && after != 0) {
        ++pixels;
        renumbered += before != after ? 1 : 0;
      }
  }
  return renumbered <= 0.15 * pixels;
}

}  // namespace

void requireKeptNumbers(const AnalysisRun& run) {
  const Numbers numbers = run.measures.numbers;
  if (run.frameCount > 1 && numbers != Numbers::Kept && (numbers != Numbers::FromAFile || !numbersStayInPlace(run)))
    throw InputError(
        "Its cells get new numbers in each frame. Put track before it or, if they do not move, hold before the stage "
        "that finds them.");
}

Analysis checkingTracks() {
  return {"Checking the cells",
          Reading::FewFrames,
          {},
          [](const Arguments& /*given*/) { return true; },
          [](const AnalysisRun& run) {
            if (run.frameCount > 1 && !run.measures.areTracked)
              throw InputError("Its cells are not tracked. Put track before it.");
            return Findings();
          }};
}

void requireColumn(const AnalysisRun& run, const std::string& column) {
  if (findColumn(run.measures.columns, column) == nullptr)
    throw InputError(fmt::format("The table of its input has no column '{}'. Its columns are: {}.", column,
                                 joined(namesOf(run.measures.columns))));
}

}  // namespace cellreel::stages
