#include "core/engine/backend_choice.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "core/jobs/follow/following.hpp"
#include "tests/support/capped_backend.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

constexpr Size cappedSize{256, 256};
constexpr std::size_t cappedFrameBytes = 2 * cappedSize.pixels();

TEST(ShortOfMemory, TheCacheShrinksBeforeTheWorkFails) {
  Engines capped([] { return GpuProbe{std::make_shared<CappedBackend>(12 * cappedFrameBytes), {}}; });
  const Source source = sourceOf(randomFrames(30, cappedSize, PixelType::U16));
  const Recipe recipe = chain(R"({"type": "median"})");
  const Frames expected = process(engines().cpu(), source, recipe);

  Lane lane(capped.requireGpu());
  const Plan plan = bindRecipe(lane, source, recipe);
  for (int frame = 0; frame < 30; ++frame)
    EXPECT_TRUE(matches(lane.frameOf(plan, plan.output(), frame), expected[frame]));
  EXPECT_THAT(capped.requireGpu().cache().usage().cachedBytes,
              testing::AllOf(testing::Gt(0), testing::Le(6 * cappedFrameBytes)));
}

TEST(ShortOfMemory, OnlyAutoFallsBackToTheCpu) {
  Engines capped([] { return GpuProbe{std::make_shared<CappedBackend>(cappedFrameBytes), {}}; });
  const TemporaryFolder folder;
  const ExportRequest request{sourceOf(randomFrames(3, cappedSize, PixelType::U16)), chain(R"({"type": "median"})"),
                              folder / "a.tif"};
  const auto run = [&](BackendChoice choice) {
    return runOrFallBack(capped, choice, request.recipe, cappedSize,
                         [&](Engine& engine) { exportMovie(engine, request); });
  };
  EXPECT_THAT(failureOf([&] { run(BackendChoice::Gpu); }), testing::HasSubstr("out of memory"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
  EXPECT_TRUE(run(BackendChoice::Auto));
  EXPECT_TRUE(
      matches(framesOf(Source(openMovie(folder / "a.tif"))), process(engines().cpu(), request.source, request.recipe)));
}

TEST(ShortOfMemory, FollowingGoesOnWithTheCpuAndTellsEachFrameOnce) {
  Engines capped([] { return GpuProbe{std::make_shared<CappedBackend>(cappedFrameBytes), {}}; });
  const TemporaryFolder folder;
  exportMovie(engines().cpu(), {sourceOf(randomFrames(3, cappedSize, PixelType::U16)), {}, folder / "a.tif"});
  std::vector<int> frames;
  std::vector<std::string> notices;
  followRecording(capped, {folder / "a.tif", {}, chain(R"({"type": "threshold"})"), {}, BackendChoice::Auto, 1},
                  {.onBeginning = [](const Source& /*firstFrames*/) {},
                   .onFrame = [&](const LiveFindings& /*findings*/, int frame) { frames.push_back(frame); },
                   .onCaughtUp = [](const LiveFindings& /*findings*/) {},
                   .onNotice = [&](const std::string& notice) { notices.push_back(notice); }},
                  {});
  EXPECT_THAT(frames, testing::ElementsAre(0, 1, 2));
  EXPECT_THAT(notices, testing::Contains(fellBackNotice));
}

}  // namespace
}  // namespace cellreel::test
