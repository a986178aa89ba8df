#include "core/jobs/session/preview.hpp"

#include <latch>

#include "core/base/bounded_queue.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class Previews : public OnBackend {
 protected:
  PreviewRequest requestFor(const Recipe& recipe, int frame) {
    const int count = static_cast<int>(recipe.stages.size());
    return {.source = source_,
            .recipe = recipe,
            .shown = count,
            .spec = {.frame = frame},
            .selected = count - 1,
            .backend = GetParam() == BackendKind::Cpu ? BackendChoice::Cpu : BackendChoice::Gpu,
            .compare = true,
            .sequence = ++sequence_};
  }

  Picture await(const std::function<bool(const Picture&)>& wanted) {
    while (true)
      if (Picture picture = pictures_.pop(); wanted(picture)) return picture;
  }
  Picture awaitLatest() {
    return await([&](const Picture& picture) { return picture.complete && picture.sequence == sequence_; });
  }
  static Frame resultOf(const Picture& picture) { return picture.result.value_or(Layer()).shown[0]; }

  Source source_ = sourceOf(randomFrames(12, {90, 70}, PixelType::U16, 4000));
  u64 sequence_ = 0;
  BoundedQueue<Picture> pictures_{1000, {}};
  BoundedQueue<Comparison> comparisons_{1000, {}};
  BoundedQueue<std::string> passes_{1000, {}};
  Preview preview_{
      engines(),
      {[this](Picture picture) { pictures_.push(std::move(picture)); }, [](const RecipeDetails& /*details*/) {},
       [this](Comparison found) { comparisons_.push(std::move(found)); },
       [this](const std::string& task, double /*share*/) { passes_.push(task); },
       [](const std::string& message) { ADD_FAILURE() << message; }}};
};
CELLREEL_ON_BOTH_BACKENDS(Previews);

TEST_P(Previews, AStormOfRequestsEndsOnTheLastOne) {
  Recipe recipe = loadRecipe("spatiotemporal");
  for (int step = 0; step < 60; ++step) {
    recipe.apply(fmt::format("local_equalize.radius={}", 3 + step % 7));
    preview_.request(requestFor(recipe, step * 5 % 12));
    if (step % 10 == 0) awaitLatest();
  }
  const Picture picture = awaitLatest();
  EXPECT_TRUE(matches(resultOf(picture), process(engine(), source_, recipe)[picture.frame]));
  EXPECT_TRUE(matches(picture.raw.front().shown[0], source_.read(picture.frame)));
}

TEST_P(Previews, TheRawFrameDoesNotWaitForASlowChain) {
  std::latch release(1);
  StageType held = *findStageType("median");
  held.run = [&](const StageRun& run) {
    release.wait();
    return run.input();
  };
  preview_.request(requestFor({{}, {}, {}, {{&held, "held", held.defaults(), true}}}, 5));
  const Picture first = pictures_.pop();
  EXPECT_FALSE(first.complete || first.result);
  EXPECT_TRUE(matches(first.raw.front().shown[0], source_.read(5)));
  release.count_down();
  EXPECT_EQ(awaitLatest().frame, 5);
  preview_.cancel();
  while (!preview_.idle()) std::this_thread::yield();
}

TEST_P(Previews, ASlowViewOnTheCpuShowsWhatIsOnScreenFirstAndThenTheWhole) {
  source_ = sourceOf(randomFrames(4, {640, 500}, PixelType::U16, 4000));
  StageType slow = *findStageType("median");
  slow.run = [](const StageRun& run) {
    std::this_thread::sleep_for(std::chrono::milliseconds(120));
    return findStageType("median")->run(run);
  };
  Recipe recipe = chain(R"({"type": "median_xyt"}, {"type": "median"})");
  recipe.stages.back().type = &slow;
  const auto request = [&] {
    PreviewRequest asked = requestFor(recipe, 1);
    asked.backend = BackendChoice::Cpu;
    asked.seen = Framing{{100, 80}, {300, 420}};
    asked.compare = asked.workAhead = false;
    preview_.request(asked);
  };
  request();
  awaitLatest();
  recipe.apply("median_xyt.radius=2");
  request();

  const Picture glimpse = await([](const Picture& picture) { return picture.result.has_value(); });
  const Picture whole = glimpse.complete ? glimpse : awaitLatest();
  ASSERT_TRUE(glimpse.glimpse && !glimpse.complete);
  EXPECT_LT(glimpse.framing.size.pixels(), whole.framing.size.pixels() / 4);
  EXPECT_TRUE(matches(resultOf(whole), process(engines().cpu(), source_, recipe)[1]));
  const Point corner = glimpse.framing.fromMovie({300, 420});
  EXPECT_TRUE(matches(makeFrame({100, 80}, PixelType::U16,
                                [&](int x, int y) {
                                  return resultOf(glimpse).floats()(static_cast<int>(corner.x) + x,
                                                                    static_cast<int>(corner.y) + y);
                                }),
                      [&](int x, int y) { return resultOf(whole).floats()(300 + x, 420 + y); }));
  while (!preview_.idle()) std::this_thread::yield();
}

TEST_P(Previews, AWholeMoviePassRunsBehindAProvisionalPicture) {
  const Recipe recipe = chain(R"({"type": "threshold", "scope": "movie"})");
  preview_.request(requestFor(recipe, 0));
  EXPECT_TRUE(awaitLatest().provisional);
  while (!passes_.pop().empty()) {
  }
  preview_.request(requestFor(recipe, 0));
  const Picture picture = awaitLatest();
  EXPECT_FALSE(picture.provisional);
  EXPECT_TRUE(matches(resultOf(picture), process(engine(), source_, recipe)[0]));
}

TEST_P(Previews, FramesBeyondTheLargestTextureAreShrunk) {
  PreviewRequest request = requestFor({}, 0);
  request.spec.limits.largestSide = 50;
  preview_.request(request);
  const Layer layer = awaitLatest().raw.front();
  EXPECT_EQ(layer.shown[0].size(), (Size{45, 35}));
  EXPECT_NEAR(meanOf(layer.shown[0]), meanOf(source_.read(0)), 0.01);
}

TEST_P(Previews, CompareModeTimesTheOtherBackend) {
  CELLREEL_NEED_GPU();
  preview_.request(requestFor(chain(R"({"type": "median"}, {"type": "threshold"})"), 3));
  const Comparison comparison = comparisons_.pop();
  EXPECT_NE(comparison.backend, GetParam());
  EXPECT_EQ(comparison.differingShare, 0);
  ASSERT_EQ(comparison.times.size(), 2);
  EXPECT_GT(comparison.times[0].ms, 0);
}

}  // namespace
}  // namespace cellreel::test
