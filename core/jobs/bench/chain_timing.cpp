#include "core/jobs/bench/chain_timing.hpp"

#include "core/base/stopwatch.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/results/measurer.hpp"

namespace cellreel {

ChainTiming timeChain(Engine& engine, const std::vector<Frame>& frames, const Recipe& recipe, TimingLimits limits,
                      const std::stop_token& stop) {
  constexpr int fewestFrames = 3;
  Lane lane(engine, {Priority::Interactive, CachePolicy::Bypass, false});
  lane.worker().setStopToken(stop);
  // The GPU's pools and clocks need a few frames to settle.
  const int warmUp = engine.kind() == BackendKind::Gpu ? 3 : 1;
  // Near the movie's end the temporal window has nothing new to compute, so the movie runs on beyond the timed frames.
  int reach = 0;
  for (const Stage& stage : recipe.stages)
    if (stage.enabled && stage.type->window)
      reach += stage.type->window(stage.arguments).reach * stage.type->window(stage.arguments).passes;
  const Source source(std::make_shared<MemoryMovie>(frames, warmUp + limits.frames + reach));
  ChainTiming timing;
  const Stopwatch binding;
  Plan plan = bindRecipe(lane, source, recipe);
  timing.analysisMsPerFrame = binding.elapsedMs() / source.frameCount();
  std::optional<Measurer> measurer;
  if (limits.measures && kindOf(plan.nodes()[plan.output()].type) != Kind::Grey) measurer.emplace(lane, plan, Markup());
  const Stopwatch spent;
  for (int frame = 0;
       frame < warmUp + limits.frames && (frame < warmUp + fewestFrames || spent.elapsedMs() < limits.budgetMs);
       ++frame) {
    const Stopwatch wall;
    std::vector<int> targets = measurer ? measurer->targetsAt(frame) : std::vector<int>();
    targets.push_back(plan.output());
    const Evaluation evaluation = lane.evaluate(plan, targets, frame);
    const double computedMs = wall.elapsedMs();
    lane.worker().download(evaluation.frames.back());
    const double downloadedMs = wall.elapsedMs();
    if (measurer) measurer->measure(frame, evaluation.frames);
    if (frame < warmUp) continue;
    if (measurer) timing.measuring.push_back(wall.elapsedMs() - downloadedMs);
    timing.download.push_back(downloadedMs - computedMs);
    timing.wall.push_back(downloadedMs);
    timing.upload.push_back(evaluation.uploadMs.value_or(0));
    timing.chain.push_back(0);
    timing.stages.resize(evaluation.stages.size());
    for (std::size_t index = 0; index < timing.stages.size(); ++index) {
      timing.stages[index].first = evaluation.stages[index].id;
      timing.stages[index].second.push_back(evaluation.stages[index].ms.value_or(0));
      timing.chain.back() += timing.stages[index].second.back();
    }
  }
  return timing;
}

}  // namespace cellreel
