#include "core/jobs/bench/recipe_timing.hpp"

#include "core/base/stopwatch.hpp"
#include "core/engine/measuring/measured_input.hpp"
#include "core/formats/memory_movie.hpp"

namespace cellreel {
namespace {

TimeWindow windowOf(const StageType& type, const Arguments& arguments) {
  if (type.ports.firstStep != nullptr) return windowOf(*type.ports.firstStep, arguments);
  return type.window ? type.window(arguments) : TimeWindow();
}

double hostClockMs(Lane& lane, const Plan& plan, const std::string& id, int frame) {
  const auto found = std::ranges::find(plan.stages(), id, &BoundStage::id);
  const StageType& type = *(*found)->type;
  if (type.readsOnlyItsSource() || !type.run) return 0;
  StageRun run = lane.runOf(plan, static_cast<int>(found - plan.stages().begin()), frame);
  const Stopwatch clock;
  if ((*found)->measured) run.measures = (*found)->measured->tableFor(run);
  if (type.ports.firstStep != nullptr) {
    run.named[inputPort] = run.input();
    run.window = {type.ports.firstStep->run(run)};
  }
  for (int repeat = 0; repeat < windowOf(type, run.arguments).repeats; ++repeat) type.run(run);
  lane.worker().finish();
  return clock.elapsedMs();
}

}  // namespace

Source Clip::played(int length) const {
  return Source(std::make_shared<MemoryMovie>(frames, length, channelNames), {channel, {}});
}

Clip clipOf(const Source& source, const Recipe& recipe, int count) {
  Clip clip;
  std::vector<Source> channels{source};
  if (recipe.branches()) {
    channels.clear();
    for (int channel = 0; channel < source.info().channels; ++channel) channels.push_back(source.with({channel, {}}));
    clip.channelNames = source.info().channelNames;
    clip.channel = greater(0, source.channel());
  }
  for (int frame = 0; frame < lesser(count, source.frameCount()); ++frame)
    for (const Source& channel : channels) clip.frames.push_back(channel.read(frame));
  return clip;
}

RecipeTiming timeRecipe(Engine& engine, const Clip& clip, const Recipe& recipe, TimingLimits limits,
                        const std::stop_token& stop) {
  constexpr int fewestFrames = 3;
  Lane lane(engine, {.cache = CachePolicy::Bypass});
  lane.worker().setStopToken(stop);
  // The GPU's pools and clocks need a few frames to settle.
  const int warmUp = engine.kind() == BackendKind::Gpu ? 3 : 1;
  // Near the movie's end the temporal window has nothing new to compute, so the movie runs on beyond the timed frames.
  int reach = 0;
  for (const Stage& stage : recipe.stages)
    if (const TimeWindow window = windowOf(*stage.type, stage.arguments); stage.enabled)
      reach += window.reach * window.repeats;
  const Source source = clip.played(warmUp + limits.frames + reach);
  RecipeTiming timing;
  const Stopwatch binding;
  const Plan plan = bindRecipe(lane, source, recipe);
  timing.analysisMsPerFrame = binding.elapsedMs() / source.frameCount();
  std::optional<Measurer> measurer;
  if (limits.measures && givesTables(recipe)) measurer.emplace(lane, plan);
  const Stopwatch spent;
  for (int frame = 0;
       frame < warmUp + limits.frames && (frame < warmUp + fewestFrames || spent.elapsedMs() < limits.budgetMs);
       ++frame) {
    const Stopwatch wall;
    std::vector<int> targets = measurer ? measurer->targetsAt(frame) : std::vector<int>();
    std::ranges::copy(plan.ends(), std::back_inserter(targets));
    const Evaluation evaluation = lane.evaluate(plan, targets, frame);
    const double computedMs = wall.elapsedMs();
    lane.worker().download(evaluation.frames.back());
    const double downloadedMs = wall.elapsedMs();
    if (measurer) measurer->measure(lane.worker(), frame, evaluation.frames);
    if (frame < warmUp) continue;
    if (measurer) timing.measuring.push_back(wall.elapsedMs() - downloadedMs);
    timing.download.push_back(downloadedMs - computedMs);
    timing.wall.push_back(downloadedMs);
    timing.upload.push_back(evaluation.uploadMs.value_or(0));
    timing.allStages.push_back(0);
    timing.stages.resize(evaluation.stages.size());
    for (std::size_t index = 0; index < timing.stages.size(); ++index) {
      const StageTime& time = evaluation.stages[index];
      timing.stages[index].first = time.id;
      timing.stages[index].second.push_back(limits.byHostClock ? hostClockMs(lane, plan, time.id, frame)
                                                               : time.ms.value_or(0));
      timing.allStages.back() += timing.stages[index].second.back();
    }
  }
  return timing;
}

}  // namespace cellreel
