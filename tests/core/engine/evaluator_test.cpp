#include <numeric>

#include "core/compute/cpu/cpu_backend.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

class Evaluator : public OnBackend {
 protected:
  static Engine engineWith(std::size_t bytes) {
    return {GetParam() == BackendKind::Cpu ? makeCpuBackend() : probeGpu().backend,
            std::make_shared<Cache>(Memory::Host, bytes), bytes};
  }

  Source source_ = sourceOf(randomFrames(9, {150, 90}, PixelType::U16, 2000));
  Recipe recipe_ = loadRecipe("spatiotemporal");
};
CELLREEL_ON_BOTH_BACKENDS(Evaluator);

TEST_P(Evaluator, SeekingWithAnyCacheEqualsPlayingWithout) {
  const Frames played = process(engine(), source_, recipe_);
  for (const std::size_t bytes : {std::size_t{3'000'000}, std::size_t{64} << 20U}) {
    Engine limited = engineWith(bytes);
    Lane lane(limited);
    const Plan plan = bindRecipe(lane, source_, recipe_);
    for (const int frame : {8, 0, 4, 5, 4, 1, 7, 8, 2, 6, 3, 0}) {
      EXPECT_TRUE(matches(lane.worker().download(lane.frameOf(plan, plan.output(), frame)), played[frame]));
      EXPECT_LE(limited.cache().usage().cachedBytes + limited.cache().usage().reservedBytes, bytes);
    }
  }
}

TEST_P(Evaluator, PlayingComputesNoFrameTwice) {
  Lane lane(engine(), {Priority::Interactive, CachePolicy::Bypass, false});
  const Plan plan = bindRecipe(lane, source_, recipe_);
  int computed = 0;
  for (int frame = 0; frame < source_.frameCount(); ++frame)
    computed += lane.evaluate(plan, {plan.output()}, frame).computed;
  EXPECT_EQ(computed, source_.frameCount() * std::ssize(plan.nodes()));
}

TEST_P(Evaluator, AnEditRerunsOnlyLaterStagesAndEarlierOnesKeepTheirTimes) {
  Lane lane(engine());
  const Plan before = bindRecipe(lane, source_, recipe_);
  lane.evaluate(before, {before.output()}, 3);
  recipe_.apply("median.repeat=3");
  const Plan after = bindRecipe(lane, source_, recipe_);
  const Evaluation evaluation = lane.evaluate(after, {after.output()}, 3);
  EXPECT_EQ(evaluation.computed, 2);
  ASSERT_EQ(evaluation.stages.size(), 5);
  for (int stage = 0; stage < 5; ++stage) {
    EXPECT_EQ(evaluation.stages[stage].cached, stage < 3);
    EXPECT_GT(evaluation.stages[stage].ms, 0);
  }
  EXPECT_TRUE(matches(lane.worker().download(evaluation.frames.front()), process(engine(), source_, recipe_)[3]));
}

TEST_P(Evaluator, AStageThatIsOffIsSkipped) {
  const Frames input = framesOf(source_);
  EXPECT_TRUE(matches(apply(R"({"type": "nlm", "enabled": false}, {"type": "median"})", input),
                      apply(R"({"type": "median"})", input)));
}

TEST_P(Evaluator, TheBudgetThatARefusalNamesIsEnough) {
  Engine small = engineWith(100'000);
  const std::string message = failureOf([&] { process(small, source_, chain(R"({"type": "median"})")); });
  ASSERT_THAT(message, HasSubstr("memory 3M"));
  Engine enough = engineWith(std::size_t{3} << 20U);
  EXPECT_EQ(process(enough, source_, chain(R"({"type": "median"})")).size(), 9);
}

TEST_P(Evaluator, ACancelledLaneWorksAgain) {
  Lane lane(engine());
  const Plan plan = bindRecipe(lane, source_, recipe_);
  const std::stop_source stop;
  stop.request_stop();
  lane.worker().setStopToken(stop.get_token());
  EXPECT_THROW(lane.frameOf(plan, plan.output(), 2), Cancelled);
  lane.worker().setStopToken({});
  EXPECT_TRUE(
      matches(lane.worker().download(lane.frameOf(plan, plan.output(), 2)), process(engine(), source_, recipe_)[2]));
}

TEST_P(Evaluator, ProvisionalFramesAreNotServedAsFinal) {
  const Source source =
      sourceOf({randomFrame({30, 20}, PixelType::U16, 1, 100), randomFrame({30, 20}, PixelType::U16, 2, 5000)});
  const Recipe recipe = chain(R"({"type": "threshold", "scope": "movie"}, {"type": "median"})");
  Lane lane(engine());
  const Plan early = bindRecipe(lane, source, recipe, Passes::UseFinished);
  EXPECT_TRUE(early.provisional());
  EXPECT_GT(meanOf(lane.worker().download(lane.frameOf(early, early.output(), 0))), 50);
  bindRecipe(lane, source, recipe);
  const Plan settled = bindRecipe(lane, source, recipe, Passes::UseFinished);
  EXPECT_FALSE(settled.provisional());
  EXPECT_EQ(meanOf(lane.worker().download(lane.frameOf(settled, settled.output(), 0))), 0);
}

Frames demoFrames(const char* name, int offset, int gain) {
  const Source demo(makeDemo(name, {300, 220}));
  Frames frames(4);
  for (int t = 0; t < 4; ++t)
    frames[t] = makeFrame(demo.size(), PixelType::U16, [&, frame = demo.read(t)](int x, int y) {
      return offset + static_cast<double>(gain) * frame.floats()(x, y);
    });
  return frames;
}

TEST(Agreement, TheCpuRepeatsItselfWithAnyThreadCount) {
  const Source source = sourceOf(demoFrames("demo:nuclei", 0, 1));
  for (const Recipe& recipe : builtInRecipes()) {
    Engine single(makeCpuBackend(1), std::make_shared<Cache>(Memory::Host, std::size_t{1} << 28U));
    EXPECT_TRUE(matches(process(single, source, recipe), process(engines().cpu(), source, recipe))) << recipe.name;
  }
}

TEST(Agreement, RecipesAgreeAcrossBackendsAlsoOverACameraOffset) {
  CELLREEL_NEED_GPU();
  const auto maskOf = [](const Frame& labels) {
    return makeFrame(labels.size(), PixelType::U8, [&](int x, int y) { return labels.floats()(x, y) > 0; });
  };
  // Of the recipes that build on the network's cells. Those themselves are compared as objects, elsewhere.
  std::map<std::string, std::vector<double>> ofMasks;
  for (const Frames& frames :
       {demoFrames("demo:sheet", 0, 1), demoFrames("demo:nuclei", 30000, 1), demoFrames("demo:nuclei", 30000, 15)})
    for (const Recipe& recipe : builtInRecipes()) {
      const Frames onCpu = process(engines().cpu(), sourceOf(frames), recipe);
      const Frames onGpu = process(engines().requireGpu(), sourceOf(frames), recipe);
      EXPECT_TRUE(matches(process(engines().requireGpu(), sourceOf(frames), recipe), onGpu)) << recipe.name;
      // One doubtful cell more renumbers all after it, and is over 0.1% of so small a frame.
      const bool usesNetwork =
          std::ranges::any_of(recipe.stages, [](const Stage& stage) { return stage.type->name == "find_cells"; });
      for (std::size_t t = 0; t < frames.size(); ++t)
        if (!usesNetwork)
          EXPECT_GE(equalShare(onCpu[t], onGpu[t]), 0.999) << recipe.name;
        else if (!recipe.indexOf("find_cells"))
          ofMasks[recipe.name].push_back(equalShare(maskOf(onCpu[t]), maskOf(onGpu[t])));
    }
  for (const auto& [name, shares] : ofMasks)
    EXPECT_GE(std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size()), 0.999) << name;
}

TEST(Agreement, TheGpuHasItsOwnCodeForEveryOperation) {
  if (gpuKernels() == nullptr) GTEST_SKIP() << "Built without CUDA";
  for (const auto& [operation, kernel] : cpuKernels().kernels())
    EXPECT_TRUE(gpuKernels()->kernels().contains(operation)) << operation.name();
}

}  // namespace
}  // namespace cellreel::test
