#include "core/engine/pass.hpp"

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "gpu/gpu_backend.hpp"
#include "tests/support/counted_movie.hpp"
#include "tests/support/flawed_movie.hpp"

namespace cellreel::test {
namespace {

constexpr int passFrames = 40;

/// Forty cells that creep to the right.
Source creepingCells() {
  Frames frames;
  for (int frame = 0; frame < passFrames; ++frame) {
    const Frame noise = randomFrame({180, 100}, PixelType::U16, frame, 20);
    frames.push_back(makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
      const double out = std::hypot(std::remainder(x - 0.25 * frame, 22), y % 20 - 10);
      return 100 + noise.floats()(x, y) + 400 * clamped(5.5 - out, 0.0, 1.0);
    }));
  }
  return sourceOf(frames);
}

/// With enough threads for several lanes, whatever this machine has.
class Passing : public OnBackend {
 protected:
  static Engine& of(Engines& machine) { return GetParam() == BackendKind::Cpu ? machine.cpu() : machine.requireGpu(); }

  Engines wide_{probeGpu, {.threads = 8}};
  Source source_ = creepingCells();
  TemporaryFolder folder_;
};
CELLREEL_ON_BOTH_BACKENDS(Passing);

TEST_P(Passing, DeliverInOrderAndThrowTheEarliestError) {
  Lane lane = Lane::inBackground(of(wide_), {});
  const Plan plan = bindRecipe(lane, source_, {});
  std::vector<int> delivered;
  const auto work = [&](Lane& /*own*/, int frame) -> Delivery {
    if (frame >= 17) throw IoError(std::to_string(frame));
    return [&, frame] { delivered.push_back(frame); };
  };
  EXPECT_EQ(failureOf([&] { runPass(lane, {"Trying", plan, {plan.output()}, framesIn({0, 39})}, work); }), "17");
  EXPECT_EQ(delivered, framesIn({0, 16}));
}

TEST_P(Passing, ATrackingExportReadsAndSegmentsEachFrameOnce) {
  const auto movie = std::make_shared<CountedMovie>(source_);
  const Recipe recipe = chain(R"({"type": "threshold"}, {"type": "label"}, {"type": "track"})");
  const ExportReport report =
      exportMovie(of(wide_), {Source(movie), recipe, folder_ / "a.tif", {}, false, folder_ / "a.csv"});
  // A few frames are looked at beforehand, for flaws.
  EXPECT_THAT(movie->reads.load(), testing::AllOf(testing::Ge(passFrames), testing::Le(passFrames + 10)));
  EXPECT_THAT(report.pace.workMs, testing::Contains(testing::Key(Activity::Measuring)));
  EXPECT_EQ(of(wide_).cache().usage().cachedBytes, 0);
}

TEST_P(Passing, ResultsAreTheSameWithManyLanesAndWithNoMemoryToSpare) {
  constexpr std::size_t scarce = std::size_t{4} << 20U;
  Engines narrow(probeGpu, {.threads = 1, .hostBytes = scarce, .deviceBytes = scarce});
  Recipe recipe = loadRecipe("nuclei-tracking");
  recipe.stages.insert(recipe.stages.begin(), recipe.makeStage("register"));
  exportMovie(of(wide_), {source_, recipe, folder_ / "wide.tif", {}, false, folder_ / "wide.csv"});
  exportMovie(of(narrow), {source_, recipe, folder_ / "narrow.tif", {}, false, folder_ / "narrow.csv"});
  const Frames labels = framesOf(Source(openMovie(folder_ / "wide.tif")));
  EXPECT_GT(meanOf(labels.back()), 1);
  EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_ / "narrow.tif"))), labels));
  EXPECT_EQ(readTextFile(folder_ / "narrow.csv", "table", 1 << 24),
            readTextFile(folder_ / "wide.csv", "table", 1 << 24));
}

TEST_P(Passing, LanesShareATemporalWindowAndMakeEachOfItsFramesOnce) {
  const Recipe recipe = chain(R"({"type": "median_xyt", "frames": 2, "repeat": 2}, {"type": "gaussian"})");
  Lane lane = Lane::inBackground(of(wide_), {});
  const Plan plan = bindRecipe(lane, source_, recipe);
  Frames inTurn;
  int computedInTurn = 0;
  for (int frame = 0; frame < passFrames; ++frame) {
    const Evaluation evaluation = lane.evaluate(plan, {plan.output()}, frame);
    computedInTurn += evaluation.computed;
    inTurn.push_back(keptOnHost(lane.worker(), evaluation.frames.front()));
  }

  Frames shared;
  int computed = 0;
  std::set<const Lane*> lanes;
  runPass(
      lane, {"Trying", plan, {plan.output()}, framesIn({0, passFrames - 1})}, [&](Lane& own, int frame) -> Delivery {
        const Evaluation evaluation = own.evaluate(plan, {plan.output()}, frame);
        return [&, by = &own, count = evaluation.computed, made = keptOnHost(own.worker(), evaluation.frames.front())] {
          lanes.insert(by);
          computed += count;
          shared.push_back(made);
        };
      });
  EXPECT_GT(lanes.size(), 1);
  EXPECT_EQ(computed, computedInTurn);
  EXPECT_TRUE(matches(shared, inTurn));
}

TEST_P(Passing, AFrameThatCannotBeReadEndsAllLanesThatWaitForIt) {
  const Source broken = source_.watchedBy([](const Source& /*reader*/, int frame, const Frame& /*pixels*/) {
    if (frame == 17) throw IoError("Unreadable");
  });
  Lane lane = Lane::inBackground(of(wide_), {});
  const Plan plan = bindRecipe(lane, broken, chain(R"({"type": "median_xyt", "frames": 3})"));
  const auto work = [&](Lane& own, int frame) -> Delivery {
    own.frameOf(plan, plan.output(), frame);
    return [] {};
  };
  EXPECT_EQ(failureOf([&] { runPass(lane, {"Trying", plan, {plan.output()}, framesIn({0, 39})}, work); }),
            "Unreadable");
}

TEST(Pace, TheLimitIsWhatHoldsTheLanesUpAndNotWhatTakesLongest) {
  PaceMeter meter("Trying");
  meter.add(Activity::Reading, 80, 2);
  meter.add(Activity::Writing, 10, 6);
  meter.add(Activity::Computing, 4, 4);
  meter.countFrame();
  meter.countFrame();
  EXPECT_EQ(meter.pace().limit, Activity::Writing);
  EXPECT_EQ(meter.pace().workMs.at(Activity::Reading), 40);
}

TEST(MovieChecking, TakesFramesInAnyOrder) {
  const Source source = flawedMovie();
  MovieChecker shuffled(source, {}, {0, 7});
  for (const int frame : {6, 1, 5, 5, 0, 3}) shuffled.add(frame, source.read(frame));
  const auto quiet = [](double /*share*/) {};
  const MovieCheck check = shuffled.finish(quiet);
  EXPECT_THAT(check.faults, testing::Contains(testing::Key(5)));
  EXPECT_EQ(check.faults, MovieChecker(source, {}, {0, 7}).finish(quiet).faults);
}

}  // namespace
}  // namespace cellreel::test
