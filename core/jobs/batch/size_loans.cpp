#include "core/jobs/batch/size_loans.hpp"

#include <fmt/format.h>
#include <numbers>

#include "core/base/text.hpp"

namespace cellreel {
namespace {

bool areReadAlike(const BatchPosition& a, const BatchPosition& b) {
  return a.optics == b.optics && a.recipe.selection == b.recipe.selection;
}

/// A few of the positions that were imaged and are read as this one is.
std::set<std::size_t> peersOf(const BatchPosition& position, const std::vector<BatchPosition>& positions) {
  constexpr std::size_t mostPeers = 8;
  std::vector<std::size_t> alike;
  for (std::size_t other = 0; other < positions.size(); ++other)
    if (positions[other].failure.empty() && areReadAlike(positions[other], position)) alike.push_back(other);
  // By name and not by turn, so that the order of the list does not matter.
  std::ranges::sort(alike,
                    [&](std::size_t a, std::size_t b) { return naturalLess(positions[a].title, positions[b].title); });
  // Steps of the golden ratio spread over a plate's rows and columns alike.
  std::set<std::size_t> peers;
  for (int step = 0; peers.size() < lesser(mostPeers, alike.size()); ++step)
    peers.insert(
        alike[static_cast<std::size_t>(std::fmod(step * std::numbers::phi, 1) * static_cast<double>(alike.size()))]);
  return peers;
}

}  // namespace

SizeLoans::SizeLoans(const Experiment& experiment, const std::vector<BatchPosition>& positions)
    : experiment_(experiment), positions_(positions), known_(positions.size()) {
  for (int index = 0; const Stage& stage : experiment.recipe.stages) {
    if (stage.enabled && stage.type->role == Role::SetsCellSize && stage.arguments.is("diameter", "auto"))
      stages_.push_back(index);
    ++index;
  }
  for (std::size_t index = 0; !stages_.empty() && index < positions.size(); ++index) {
    const auto first = std::ranges::find_if(
        positions, [&](const BatchPosition& other) { return areReadAlike(other, positions[index]); });
    known_[index].peers =
        &*first == &positions[index] ? peersOf(*first, positions) : known_[first - positions.begin()].peers;
  }
}

std::map<std::string, SizeEstimate> SizeLoans::estimatesOf(std::size_t position, Engine& engine,
                                                           const Progress& progress, const std::stop_token& stop) {
  Known& known = known_[position];
  const std::scoped_lock lock(known.mutex);
  if (known.estimates) return *known.estimates;
  std::map<std::string, SizeEstimate> estimates;
  try {
    const ResultFolder folder(experiment_, positions_[position]);
    if (const auto record = folder.currentRecord()) return known.estimates.emplace(estimatesInRecord(*record));
    Lane lane = Lane::inBackground(engine, stop);
    const Plan plan = bindRecipe(lane, folder.source(), positions_[position].recipe.upTo(stages_.back() + 1),
                                 Passes::Finish, progress);
    for (const int index : stages_) {
      const auto& values = plan.stages()[index]->findings.values;
      const double count = values.at(countFinding);
      estimates[plan.stages()[index]->id] = {count > 0 ? values.at("diameter") : 0, values.at(coverFinding), count};
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the position's own turn reports it
  } catch (const IoError&) {     // NOLINT(bugprone-empty-catch)
  }
  return known.estimates.emplace(estimates);
}

StagesInUse SizeLoans::stagesFor(std::size_t position, Engine& engine, const Progress& progress,
                                 const std::stop_token& stop) {
  StagesInUse inUse{experiment_.recipe.stages, {}};
  if (stages_.empty()) return inUse;
  inUse.estimates = estimatesOf(position, engine, progress, stop);
  std::map<std::string, std::vector<SizeEstimate>> others;
  for (const std::size_t peer : known_[position].peers) {
    if (peer == position) continue;
    for (const auto& [id, estimate] : estimatesOf(peer, engine, {}, stop)) others[id].push_back(estimate);
  }
  for (const auto& [id, own] : inUse.estimates) {
    const auto diameter = diameterToBorrow(own, others[id]);
    if (!diameter) continue;
    inUse.borrowed[id] = *diameter;
    inUse.stages.at(experiment_.recipe.indexOf(id).value()).set("diameter", *diameter);
    inUse.notices.push_back(fmt::format(
        "{}: {}, so the cells' diameter of {} px comes from the other movies.", id,
        own.diameter == 0
            ? "No cells were found to measure"
            : fmt::format("Its own objects are {} px wide and do not look like the others' cells", own.diameter),
        *diameter));
  }
  return inUse;
}

}  // namespace cellreel
