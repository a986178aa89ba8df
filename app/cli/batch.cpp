#include "core/jobs/batch/batch.hpp"

#include <fmt/format.h>

#include <list>
#include <numeric>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/jobs/batch/batch_folder.hpp"
#include "core/jobs/batch/combined_tables.hpp"
#include "core/results/experiment/design.hpp"
#include "gpu/gpu_backend.hpp"

namespace cellreel::cli {
namespace {

Experiment experimentOf(const BatchArguments& arguments) {
  Experiment experiment{arguments.movies, arguments.each.options, arguments.recipe.load(),
                        arguments.out,    arguments.ending,       arguments.fit};
  experiment.selection = arguments.each.selection;
  experiment.conditions =
      arguments.conditions.empty() ? knownConditions(experiment) : readConditions(arguments.conditions);
  if (!arguments.conditions.empty()) refuseToReplaceConditions(experiment, arguments.conditions);
  if (extensionOf(arguments.recipe.recipe) == projectExtension)
    experiment.projects = {loadProject(arguments.recipe.recipe)};
  experiment.recipe.markup = {};  // a recipe given as JSON may hold one movie's corrections
  if (arguments.freezeFrom.empty() && !arguments.freezePosition) return experiment;
  MovieArguments ruler = arguments.each;
  ruler.location = arguments.freezeFrom.empty() ? arguments.movies.front() : arguments.freezeFrom;
  if (arguments.freezePosition) ruler.options.position = arguments.freezePosition;
  if (const auto stored = unfoldProject(ruler)) experiment.recipe.markup = stored->markup;
  experiment.ruler = {ruler.location, ruler.options};
  experiment.rulerSelection = ruler.selection;
  return experiment;
}

/// One for each GPU, which share the threads and the memory.
std::list<Engines> startMachines(const BatchArguments& arguments, const Engines& whole, Resources resources) {
  std::vector<int> cards = arguments.gpus;
  if (cards.empty()) {
    cards.resize(arguments.backend == BackendChoice::Cpu ? 1 : greater(1, gpuCount()));
    std::iota(cards.begin(), cards.end(), 0);
  }
  resources.threads =
      divideUp(resources.threads > 0 ? resources.threads : hardwareThreads(), static_cast<int>(cards.size()));
  resources.hostBytes =
      (resources.hostBytes > 0 ? resources.hostBytes : whole.cpu().backend().defaultBudgetBytes()) / cards.size();
  std::list<Engines> machines;
  for (const int card : cards) {
    Engines& engines = machines.emplace_back([card] { return probeCard(card); }, resources);
    if (arguments.backend == BackendChoice::Gpu ||
        (arguments.backend == BackendChoice::Auto && !arguments.gpus.empty()))
      engines.requireGpu();
  }
  return machines;
}

/// Returns how many failed.
std::size_t computePositions(const Experiment& experiment, const std::vector<BatchPosition>& positions,
                             std::list<Engines>& machines, BackendChoice backend, Shard shard) {
  const auto count =
      std::ranges::count_if(positions, [&](const BatchPosition& position) { return shard.takes(position); });
  TerminalProgress progress;
  std::map<PositionState, std::size_t> counts;
  std::size_t ended = 0;
  const auto onPosition = [&](std::size_t index, PositionState state, const std::vector<std::string>& messages) {
    if (state == PositionState::Running) return;
    ++counts[state];
    progress.erase();
    const std::string outcome = state == PositionState::Done ? "done" : "up to date";
    fmt::print(stderr, "[{}/{}] {}: {}\n", ++ended, count, positions[index].title,
               state == PositionState::Failed ? "failed. " + messages.front() : outcome);
    if (state == PositionState::Done) printNotices(messages);
  };
  std::vector<Engines*> all;
  for (Engines& engines : machines) all.push_back(&engines);
  runBatch(experiment, positions, all, backend, {onPosition, [&](double share) { progress.show("Batch", share); }},
           progress.stopToken(), shard);
  progress.erase();
  fmt::print(stderr, "{} done, {} up to date, {} failed.\n", counts[PositionState::Done],
             counts[PositionState::UpToDate], counts[PositionState::Failed]);
  return counts[PositionState::Failed];
}

}  // namespace

bool batch(const Engines& engines, const Resources& resources, const BatchArguments& arguments) {
  const Experiment experiment = experimentOf(arguments);
  std::list<Engines> machines =
      arguments.mergeOnly ? std::list<Engines>() : startMachines(arguments, engines, resources);
  const FolderLock lock = prepareBatch(experiment, arguments.shard.has_value());
  const auto [positions, notices] = positionsToRun(experiment);
  printNotices(notices);
  // A mistake in the conditions should show before hours of work, not after them.
  const Layout layout = layoutOf(experiment.conditions, sitesOf(positions));
  const Design design(layout);
  printNotices(layout.notices + design.notices);
  if (!design.factors.empty()) fmt::print(stderr, "{}\n", design.splitText());
  if (arguments.shard)
    return computePositions(experiment, positions, machines, arguments.backend, *arguments.shard) == 0;
  if (!arguments.mergeOnly) computePositions(experiment, positions, machines, arguments.backend, {});
  const std::vector<std::size_t> missing = combineTables(experiment, positions);
  for (const std::size_t index : missing)
    fmt::print(stderr, "The tables lack {}, which has no result that is up to date.\n", positions[index].title);
  return missing.empty();
}

}  // namespace cellreel::cli
