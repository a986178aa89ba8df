#include "core/engine/head_start.hpp"

#include <latch>

#include "gpu/gpu_backend.hpp"
#include "tests/support/counted_movie.hpp"

namespace cellreel::test {
namespace {

Frames numberedFrames() {
  Frames frames;
  for (int frame = 0; frame < 12; ++frame) frames.push_back(randomFrame({30, 20}, PixelType::U16, frame, 1000));
  return frames;
}

TEST(HeadStart, GivesTheSameFramesAndReadsEachOnce) {
  Engines engines(probeGpu, {.threads = 6});
  const Frames frames = numberedFrames();
  const auto movie = std::make_shared<CountedMovie>(sourceOf(frames));
  std::latch begun(1);
  std::once_flag once;
  const Source watched = Source(movie).watchedBy([&](const Source& /*reader*/, int /*time*/, const Frame& /*frame*/) {
    std::call_once(once, [&] { begun.count_down(); });
  });
  {
    const Source early = withHeadStart(engines.cpu(), watched, {3, 9});
    begun.wait();
    EXPECT_EQ(engines.cpu().hostCache().usage().reservedBytes, 0);
    EXPECT_TRUE(matches(framesOf(early), frames));
    EXPECT_EQ(movie->reads.load(), 12);
    EXPECT_TRUE(matches(framesOf(early), frames));
  }
  EXPECT_EQ(engines.cpu().hostCache().usage().cachedBytes, 0);
}

TEST(HeadStart, LeavesAnErrorToWhoeverAsksForTheFrame) {
  Engines engines(probeGpu, {.threads = 3});
  std::latch failed(1);
  const Source broken =
      sourceOf(numberedFrames()).watchedBy([&](const Source& /*reader*/, int time, const Frame& /*frame*/) {
        if (time != 0) return;
        failed.count_down();
        throw IoError("Unreadable");
      });
  const Source early = withHeadStart(engines.cpu(), broken, {0, 11});
  failed.wait();
  EXPECT_NO_THROW(early.read(1));
  EXPECT_EQ(failureOf([&] { early.read(0); }), "Unreadable");
}

}  // namespace
}  // namespace cellreel::test
