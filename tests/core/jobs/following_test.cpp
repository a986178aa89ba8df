#include <fstream>

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/live/growing_movie.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/formats/sequence/next_name.hpp"
#include "core/jobs/export/export.hpp"
#include "core/jobs/follow/live_analysis.hpp"
#include "tests/support/flawed_movie.hpp"

namespace cellreel::test {
namespace {

TEST(Following, NamesGoOnCounting) {
  EXPECT_EQ(nameAfter("run7/t008_c1.tif", "run7/t009_c1.tif"), "run7/t010_c1.tif");
  EXPECT_EQ(nameAfter("Time_8/a 80.png", "Time_9/a 90.png"), "Time_10/a 100.png");
  EXPECT_EQ(nameAfter("t1_ab.tif", "t2_ac.tif"), "");
  EXPECT_EQ(nameAfter("t2.tif", "t1.tif"), "");
}

class RecordedFolder : public testing::Test {
 protected:
  static Frame pixelsOf(int frame) { return randomFrame({40, 30}, PixelType::U16, frame); }
  Path pathOf(int frame) const { return folder_ / fmt::format("t{:03}.tif", frame); }
  void record(int frame) { exportMovie(engines().cpu(), {sourceOf({pixelsOf(frame)}), {}, pathOf(frame), {}, true}); }
  /// Once it has been quiet for a second.
  int framesOnceQuiet() {
    while (const auto more = recording_.waitForMore(1, {})) movie_ = more;
    return movie_->info().frames;
  }

  TemporaryFolder folder_;
  GrowingMovie recording_{folder_.path().string(), {}};
  std::shared_ptr<const Movie> movie_;
};

TEST_F(RecordedFolder, ANewFrameIsFoundWithoutALookAtTheOthers) {
  for (int frame = 0; frame < 10; ++frame) record(frame);
  ASSERT_EQ(framesOnceQuiet(), 10);
  // To open the folder again would now fail.
  writeTextFile(pathOf(0), "no image");
  record(10);
  ASSERT_EQ(framesOnceQuiet(), 11);
  EXPECT_TRUE(matches(Source(movie_).read(10), pixelsOf(10)));
}

TEST_F(RecordedFolder, AFileOfFullSizeIsWaitedForUntilItsPixelsAreThere) {
  for (int frame = 0; frame < 3; ++frame) record(frame);
  const std::string whole = readTextFile(pathOf(2), "frame", maxMetadataBytes);
  const Frame pixels = pixelsOf(2);
  const std::size_t half = pixels.bytes() / 2;
  std::string unfinished = whole;
  unfinished.replace(whole.find(std::string_view(pixels.data<char>() + half, half)), half, half, '\0');
  writeTextFile(pathOf(2), unfinished);
  EXPECT_EQ(framesOnceQuiet(), 2);
  writeTextFile(pathOf(2), whole);
  ASSERT_EQ(framesOnceQuiet(), 3);
  EXPECT_TRUE(matches(Source(movie_).read(2), pixels));
}

TEST_F(RecordedFolder, AFrameThatComesLateBeginsTheMovieAnew) {
  for (const int frame : {0, 1, 3}) record(frame);
  ASSERT_EQ(framesOnceQuiet(), 4);
  record(4);
  ASSERT_EQ(framesOnceQuiet(), 5);
  EXPECT_FALSE(movie_->has({2}));
  EXPECT_EQ(recording_.beginnings(), 0);
  record(2);
  EXPECT_EQ(framesOnceQuiet(), 5);
  EXPECT_TRUE(movie_->has({2}));
  EXPECT_EQ(recording_.beginnings(), 1);
}

TEST_F(RecordedFolder, AFileThatStaysUnreadableIsNamed) {
  writeTextFile(pathOf(0), "no image");
  std::string problem;
  std::stop_source stop;
  GrowingMovie recording(pathOf(0).string(), {}, [&](const std::string& cause) {
    problem = cause;
    stop.request_stop();
  });
  EXPECT_THROW(recording.waitForMore(60, stop.get_token()), Cancelled);
  EXPECT_THAT(problem, testing::HasSubstr("t000.tif"));
}

/// The flawed movie, played back and forth.
class CountingMovie final : public Movie {
 public:
  CountingMovie(const Frames& frames, int length) : played_(frames, length) { info_ = played_.info(); }
  void read(Plane plane, const Frame& frame) const override {
    ++reads;
    played_.read(plane, frame);
  }

  mutable std::atomic<int> reads = 0;

 private:
  MemoryMovie played_;
};

class Live : public OnBackend {};

TEST_P(Live, ANewFrameCostsTheSameReadsAtAnyLength) {
  const Frames frames = framesOf(flawedMovie());
  LiveAnalysis analysis(engine(), loadRecipe("nuclei-tracking"), {}, {});
  const auto readsToReach = [&](int length) {
    const auto movie = std::make_shared<CountingMovie>(frames, length);
    EXPECT_THAT(analysis.catchUp(movie, [](int /*frame*/) {}), testing::IsEmpty());
    EXPECT_EQ(analysis.findings().frames, length);
    return movie->reads.load();
  };
  readsToReach(8);
  EXPECT_EQ(readsToReach(9), 2);
  readsToReach(30);
  EXPECT_EQ(readsToReach(31), 2);
  const std::vector<double> counts = analysis.findings().stages.front().frames.column("count");
  EXPECT_EQ(counts.size(), 31);
  EXPECT_EQ(counts.back(), 20);
  EXPECT_THAT(analysis.findings().warningsAt(5), testing::ElementsAre(testing::HasSubstr("Blank")));
}

TEST_P(Live, AFilterOverTimeWaitsForItsLaterFrames) {
  LiveAnalysis analysis(engine(), chain(R"({"type": "mean_xyt", "frames": 2, "repeat": 1}, {"type": "threshold"})"), {},
                        {});
  analysis.catchUp(std::make_shared<CountingMovie>(framesOf(flawedMovie()), 9), [](int /*frame*/) {});
  EXPECT_EQ(analysis.findings().frames, 7);
}

CELLREEL_ON_BOTH_BACKENDS(Live);

}  // namespace
}  // namespace cellreel::test
