#include "core/bench/chain_timing.hpp"

#include "core/base/stopwatch.hpp"
#include "core/movie/memory_movie.hpp"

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
  const Plan plan = bindRecipe(lane, source, recipe);

  ChainTiming timing;
  const Stopwatch spent;
  for (int frame = 0;
       frame < warmUp + limits.frames && (frame < warmUp + fewestFrames || spent.elapsedMs() < limits.budgetMs);
       ++frame) {
    const Stopwatch wall;
    const Evaluation evaluation = lane.evaluate(plan, {plan.output()}, frame);
    const Stopwatch downloading;
    lane.worker().download(evaluation.frames.front());
    if (frame < warmUp) continue;
    timing.download.push_back(downloading.elapsedMs());
    timing.wall.push_back(wall.elapsedMs());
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
