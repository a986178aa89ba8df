#include "core/jobs/export/export.hpp"

#include <tiffio.h>

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/tiff/tiff_writer.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Export : public OnBackend {
 protected:
  TemporaryFolder folder_;
  Source source_ = sourceOf(randomFrames(8, {61, 43}, PixelType::U16, 3000));
  Recipe recipe_ = loadRecipe("spatiotemporal");
};
CELLREEL_ON_BOTH_BACKENDS(Export);

class BrokenMovie final : public Movie {
 public:
  BrokenMovie() { info_.size = {8, 8}, info_.frames = 20; }
  void read(Plane plane, const Frame& frame) const override {
    if (plane.time == 12) throw IoError("The disk is gone.");
    std::memset(frame.data(), 0, frame.bytes());
  }
};

TEST_P(Export, EqualsThePreviewInEveryFormat) {
  for (const Recipe& recipe : {recipe_, recipe_.upTo(2), recipe_.upTo(1), Recipe()})
    for (const char* name : {"a.tif", "b.ome.tif", "C.TIFF"}) {
      exportMovie(engine(), {source_, recipe, folder_ / name, {}, true});
      EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_ / name))), process(engine(), source_, recipe))) << name;
    }
}

TEST_P(Export, ARangeIsPartOfTheWholeResultWhateverIsCached) {
  const Frames whole = process(engine(), source_, recipe_);
  Lane lane(engine());
  const Plan plan = bindRecipe(lane, source_, recipe_);
  lane.frameOf(plan, plan.output(), 4);
  const std::size_t cached = engine().cache().usage().cachedBytes;
  exportMovie(engine(), {source_, recipe_, folder_ / "part.tif", FrameRange{3, 5}});
  EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_ / "part.tif"))), Frames(whole.begin() + 3, whole.begin() + 6)));
  EXPECT_EQ(engine().cache().usage().cachedBytes, cached);
}

TEST_P(Export, LabelsPast16BitsWidenTheFileAndNoFrameIsComputedTwice) {
  Frames labels = randomFrames(4, {1030, 3}, PixelType::U16);
  for (int index = 0; Frame & frame : labels)
    frame = makeFrame(frame.size(), PixelType::F32,
                      [&, gain = index++ == 2 ? 2 : 1](int x, int y) { return gain * frame.floats()(x, y); });
  for (const char* name : {"a.tif", "a.ome.tif", "a.ome.zarr", "frames"}) {
    int written = 0;
    exportMovie(engine(), {sourceOf(labels), chain(R"({"type": "as_labels"})"), folder_ / name},
                [&](const std::string& task, double /*share*/) { written += task == exportingTask ? 1 : 0; });
    EXPECT_EQ(written, 4);
    EXPECT_TRUE(matches(framesOf(Source(openMovie(folder_ / name))), labels)) << name;
  }
  EXPECT_THAT(folder_.names(), testing::SizeIs(4));
}

TEST_P(Export, KeepsCalibrationAndTime) {
  const MovieOptions options{{}, {}, {}, {}, {0.325, 90}};
  for (const char* name : {"a.tif", "b.ome.tif"}) {
    exportMovie(engine(), {Source(openMovie("demo:nuclei", options)), {}, folder_ / name, FrameRange{0, 1}});
    const MovieInfo info = openMovie(folder_ / name, {{}, SlicesAs::Unstated, {}, {}, {}})->info();
    EXPECT_NEAR(info.calibration.pixelSizeUm.value_or(0), 0.325, 1e-6);
    EXPECT_EQ(info.calibration.frameIntervalS, 90);
    EXPECT_THAT(info.notices, IsEmpty());
  }
}

TEST_P(Export, LeavesNothingWhenCancelledOrWhenReadingFails) {
  const std::stop_source stop;
  EXPECT_THROW(exportMovie(
                   engine(), {source_, recipe_, folder_ / "a.tif"},
                   [&](const std::string& /*task*/, double /*share*/) { stop.request_stop(); }, stop.get_token()),
               Cancelled);
  EXPECT_EQ(failureOf([&] { exportMovie(engine(), {Source(std::make_shared<BrokenMovie>()), {}, folder_ / "a.tif"}); }),
            "The disk is gone.");
  EXPECT_THAT(folder_.names(), IsEmpty());
}

TEST_P(Export, NeverReplacesAFileUnaskedOrTheMovieAtAll) {
  exportMovie(engine(), {source_, {}, folder_ / "a.tif"});
  EXPECT_THAT(failureOf([&] { exportMovie(engine(), {source_, recipe_, folder_ / "a.tif"}); }),
              HasSubstr("--overwrite"));
  const Source written(openMovie(folder_ / "a.tif"));
  EXPECT_THAT(failureOf([&] { exportMovie(engine(), {written, recipe_, folder_ / "./a.tif", {}, true}); }),
              HasSubstr("the movie itself"));
  EXPECT_TRUE(matches(framesOf(written), framesOf(source_)));
}

TEST_P(Export, PlainConversionKeepsNanAndAChainReplacesIt) {
  const Source source =
      sourceOf({makeFrame({3, 1}, PixelType::F32, [](int x, int /*y*/) { return x == 1 ? NAN : x + 5.0; })});
  exportMovie(engine(), {source, {}, folder_ / "a.tif"});
  EXPECT_TRUE(std::isnan(Source(openMovie(folder_ / "a.tif")).keepingNonFinite().read(0).floats()(1, 0)));
  const ExportReport report =
      exportMovie(engine(), {source, chain(R"({"type": "median", "radius": 0})"), folder_ / "b.tif"});
  EXPECT_EQ(Source(openMovie(folder_ / "b.tif")).keepingNonFinite().read(0).floats()(1, 0), 5);
  EXPECT_THAT(report.notices, testing::Contains(HasSubstr("NaN")));
}

TEST(TiffWriting, PagesLieBackToBackAsImageJAssumes) {
  const TemporaryFolder folder;
  exportMovie(engines().cpu(),
              {sourceOf(randomFrames(3, {5, 3}, PixelType::U16)), chain(R"({"type": "threshold"})"), folder / "a.tif"});
  TIFF* tiff = TIFFOpen((folder / "a.tif").c_str(), "r");
  ASSERT_NE(tiff, nullptr);
  const u64 start = TIFFGetStrileOffset(tiff, 0);
  for (const u64 page : {1, 2}) {
    ASSERT_EQ(TIFFReadDirectory(tiff), 1);
    EXPECT_EQ(TIFFGetStrileOffset(tiff, 0), start + 15 * page);
  }
  EXPECT_NE(TIFFLastDirectory(tiff), 0);
  TIFFClose(tiff);
}

}  // namespace
}  // namespace cellreel::test
