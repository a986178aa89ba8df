#include "core/jobs/follow/live_analysis.hpp"

#include <fmt/format.h>

#include "core/engine/binding.hpp"

namespace cellreel {

std::vector<std::string> LiveFindings::warningsAt(int frame) const {
  const auto faultsAt = [&](int at) { return check.faults.contains(at) ? check.faults.at(at) : 0; };
  return MovieCheck{{{frame, faultsAt(frame) & ~faultsAt(frame - 1)}}, {}}.notices();
}

LiveAnalysis::LiveAnalysis(Engine& engine, Recipe recipe, Selection selection, const std::stop_token& stop)
    : lane_(Lane::inBackground(engine, stop)), recipe_(std::move(recipe)), selection_(selection) {}

bool LiveAnalysis::continuesAs(const MovieInfo& info) const {
  // The very first frames may be dark or out of focus, and would give poor values for good.
  constexpr int framesThatSettle = 8;
  return source_ && source_->frameCount() >= framesThatSettle && info.frames >= source_->frameCount() &&
         info.hasPlanesLike(source_->info());
}

std::vector<std::string> LiveAnalysis::catchUp(const std::shared_ptr<const Movie>& movie,
                                               const std::function<void(int)>& onFrame) {
  try {
    analyseNewFrames(movie, onFrame);
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const GpuMemoryError&) {
    throw;
  } catch (const Error& error) {
    findings_.movie = movie;
    std::vector<std::string> notices = passOverDamagedFrames();
    if (notices.empty()) return {std::string("The new frames cannot be analysed yet. ") + error.what()};
    std::ranges::copy(catchUp(movie, onFrame), std::back_inserter(notices));
    return notices;
  }
}

std::vector<std::string> LiveAnalysis::passOverDamagedFrames() {
  std::vector<std::string> notices;
  for (frameProbed_ = greater(frameProbed_, findings_.frames); source_ && frameProbed_ < source_->frameCount();
       ++frameProbed_) {
    throwIfStopped(lane_.worker().stopToken());
    try {
      for (const int channel : source_->info().allChannels())
        if (const Source own = source_->with({channel, {}}); own.has(frameProbed_)) own.read(frameProbed_);
    } catch (const Error& error) {
      recipe_.markup.badFrames.insert(frameProbed_);
      notices.push_back(fmt::format(
          "Frame {} is passed over. {} For the final tables, replace or delete that file, or mark the frame as bad.",
          frameProbed_, error.what()));
    }
  }
  return notices;
}

void LiveAnalysis::analyseNewFrames(const std::shared_ptr<const Movie>& movie,
                                    const std::function<void(int)>& onFrame) {
  if (continuesAs(movie->info())) {
    // The engine remembers the "auto" values by the source's identity.
    source_ = source_->continuedBy(movie);
  } else {
    source_.emplace(movie, selection_);
    checker_ = {};
    findings_ = {};
  }
  findings_.movie = movie;
  const Plan plan = bindRecipe(lane_, *source_, recipe_, Passes::UseFinished);
  std::optional<Measurer> measurer;
  if (givesTables(recipe_)) measurer.emplace(lane_, plan, std::vector{0});
  if (measurer && findings_.stages.empty()) findings_.stages = MovieTables::of(*measurer, movie->info(), false);

  const int reach = measurer ? std::ranges::max(plan.reaches(measurer->allTargets())) : 0;
  while (findings_.frames + reach < source_->frameCount()) {
    analyse(plan, measurer ? &*measurer : nullptr, findings_.frames);
    onFrame(findings_.frames++);
  }
}

void LiveAnalysis::analyse(const Plan& plan, const Measurer* measurer, int frame) {
  throwIfStopped(lane_.worker().stopToken());
  FrameTables tables;
  if (measurer != nullptr)
    tables = measurer->measure(lane_.worker(), frame, lane_.evaluate(plan, measurer->targetsAt(frame), frame).frames);
  const Source& source = plan.source();
  if (const u32 faults =
          source.has(frame) ? checker_.add(frame, source.read(frame), plan.validArea().specimen->shown) : 0) {
    findings_.check.faults[frame] = faults;
    if ((faults & ~(static_cast<u32>(Fault::Saturated) | static_cast<u32>(Fault::ChangedForGood))) != 0)
      findings_.check.unfit.insert(frame);
  }
  for (std::size_t index = 0; index < tables.size(); ++index) {
    fillWarnings(tables[index].frame, findings_.check);
    findings_.stages[index].frames.append(tables[index].frame);
  }
}

}  // namespace cellreel
