#include "core/formats/memory_movie.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Framings : public OnBackend {
 protected:
  /// Squares of 8 × 8 whose left edges are at 20 + 2 × frame and at 60, from row 24.
  static Source squares() {
    Frames frames;
    for (int frame = 0; frame < 5; ++frame)
      frames.push_back(makeFrame({96, 56}, PixelType::U16, [=](int x, int y) {
        return y >= 24 && y < 32 && ((x >= 20 + 2 * frame && x < 28 + 2 * frame) || (x >= 60 && x < 68)) ? 900 : 100;
      }));
    return sourceOf(frames);
  }
  static Recipe halved(const std::string& more = {}) {
    return chain(R"({"type": "crop", "left": 10, "top": 20}, {"type": "resample", "factor": 0.5},
        {"type": "threshold", "method": "manual", "value": 500}, {"type": "label"})" +
                 more);
  }
};
CELLREEL_ON_BOTH_BACKENDS(Framings);

TEST_P(Framings, ACropKeepsItsPixelsAndStopsAtTheEdge) {
  for (const PixelType type : {PixelType::U16, PixelType::F32}) {
    const Frame input = randomFrame({37, 21}, type, 1);
    const Frame part = apply(R"({"type": "crop", "left": 30, "top": 4, "width": 20, "height": 5})", input);
    EXPECT_EQ(part.size(), (Size{7, 5}));
    EXPECT_EQ(part.type(), type);
    EXPECT_TRUE(matches(part, [&](int x, int y) { return input.floats()(x + 30, y + 4); }));
    EXPECT_THAT(failureOf([&] { apply(R"({"type": "crop", "left": 37})", input); }), HasSubstr("outside the frame"));
  }
}

TEST_P(Framings, ResamplingAveragesAndInterpolates) {
  const Frame ramp = makeFrame({30, 12}, PixelType::U16, [](int x, int y) { return 10 * x + 100 * y; });
  EXPECT_TRUE(matches(
      apply(R"({"type": "resample", "factor": 0.5})", ramp), [](int x, int y) { return 20 * x + 200 * y + 55; }, 1e-3));
  const Frame doubled = apply(R"({"type": "resample", "factor": 2})", ramp);
  EXPECT_EQ(doubled.size(), (Size{60, 24}));
  EXPECT_NEAR(doubled.floats()(11, 7), 10 * 5.25 + 100 * 3.25, 1e-3);
  const Frame noise = randomFrame({40, 40}, PixelType::U16, 2);
  EXPECT_NEAR(meanOf(apply(R"({"type": "resample", "factor": 0.3})", noise)), meanOf(noise), 0.5);
}

TEST_P(Framings, TablesAndExportsKeepTheCalibration) {
  const TemporaryFolder folder;
  exportMovie(engine(), {squares(), {}, folder / "in.tif"});
  MovieOptions options;
  options.calibration = {0.5, 10};
  const Source source(openMovie(folder / "in.tif", options));
  const MovieMeasures measures = tablesOf(source, halved(R"(, {"type": "track"})")).front();
  EXPECT_EQ(measures.cells.column("area_um2").front(), 16);
  EXPECT_EQ(measures.cells.column("mean_ch0").front(), 900);
  EXPECT_EQ(measures.centreIn(0), (Point{23.5, 27.5}));
  EXPECT_THAT(measures.tracks.column("speed_um_per_s"), ElementsAre(testing::DoubleEq(0.1), 0));

  exportMovie(engine(), {source, halved(), folder / "out.tif"});
  const MovieInfo written = openMovie(folder / "out.tif")->info();
  EXPECT_EQ(written.size, (Size{43, 18}));
  EXPECT_NEAR(written.calibration.pixelSizeUm.value_or(0), 1, 1e-6);
}

TEST_P(Framings, MarkupStaysInTheMoviesPixels) {
  Recipe recipe = halved(R"(, {"type": "track"})");
  recipe.markup.edits = {{EditKind::Delete, 0, {{63, 27}}}, {EditKind::Break, 3, {{29, 27}}}};
  MovieMeasures measures = tablesOf(squares(), recipe).front();
  EXPECT_THAT(measures.frames.column("count"), ElementsAre(1, 2, 2, 2, 2));
  EXPECT_EQ(measures.tracks.rowCount(), 3);
  recipe.markup = {{{false, {{50, 0}, {90, 0}, {90, 50}, {50, 50}}}}, {}, {}};
  measures = tablesOf(squares(), recipe).front();
  EXPECT_THAT(measures.frames.column("count"), testing::Each(1));
}

TEST_P(Framings, EarlierBranchesAndOtherChannelsAreCroppedToo) {
  const Frames planes = randomFrames(2, {20, 10}, PixelType::U16, 100);
  const Source source(std::make_shared<MemoryMovie>(planes, 0, std::vector<std::string>{"a", "b"}));
  const Recipe recipe = chain(R"({"type": "channel", "id": "a"}, {"type": "crop", "left": 5},
      {"type": "channel", "channel": 1}, {"type": "combine", "with": "a", "operation": "add"})");
  EXPECT_TRUE(matches(process(engine(), source, recipe).front(),
                      [&](int x, int y) { return planes[0].floats()(x + 5, y) + planes[1].floats()(x + 5, y); }));
}

TEST_P(Framings, TheEraserTrimsACell) {
  Recipe recipe = chain(R"({"type": "threshold", "method": "manual", "value": 500}, {"type": "label"})");
  recipe.markup.edits = {{EditKind::Erase, 0, {{20, 10}, {20, 40}}, 0, 0.5}};
  EXPECT_EQ(markupFromJson(toJson(recipe.markup)), recipe.markup);
  const std::vector<double> areas = tablesOf(squares(), recipe).front().cells.column("area_px2");
  EXPECT_THAT(std::span(areas).first(3), ElementsAre(56, 64, 64));
}

}  // namespace
}  // namespace cellreel::test
