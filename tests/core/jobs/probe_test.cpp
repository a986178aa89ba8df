#include "core/formats/roi/shape_files.hpp"
#include "core/formats/wells.hpp"
#include "core/jobs/probe/line_profile.hpp"
#include "core/jobs/probe/projection.hpp"
#include "core/jobs/probe/traces.hpp"
#include "core/jobs/session/project.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

class Probes : public OnBackend {
 protected:
  /// Four frames of 100 + x + 10 × y, times 1, 1, 2 and 3.
  static Source ramps() {
    Frames frames;
    for (const int gain : {1, 1, 2, 3})
      frames.push_back(makeFrame({40, 30}, PixelType::U16, [=](int x, int y) { return gain * (100 + x + 10 * y); }));
    return sourceOf(frames);
  }
};
CELLREEL_ON_BOTH_BACKENDS(Probes);

TEST_P(Probes, EachKindOfShapeHasItsMean) {
  const std::vector<Shape> shapes{{ShapeKind::Rectangle, "r", {{9.5, 4.5}, {1.5, 1.5}}},
                                  {ShapeKind::Ellipse, "e", {{9.5, 9.5}, {20.5, 16.5}}},
                                  {ShapeKind::Polygon, "p", {{-5, -5}, {1.5, -5}, {1.5, 0.5}, {-5, 0.5}}},
                                  {ShapeKind::Line, "l", {{2, 5}, {12, 5}}, 3},
                                  {ShapeKind::Point, "o", {{7, 2}}}};
  Lane lane(engine());
  for (const Recipe& recipe : {Recipe(), chain(R"({"type": "median"}, {"type": "crop", "width": 30})")}) {
    RawFrames frames(lane, ramps(), recipe);
    const Table traces = tracesOf(frames, shapes, 0);
    EXPECT_THAT(std::span(traces.values).first(6), ElementsAre(0, 135.5, 245, 100.5, 157, 127));
    EXPECT_THAT(relativeChange(traces, {0, 1}).column("e"), ElementsAre(0, 0, 1, 2));
    EXPECT_THAT(withoutBackground(traces, 2).column("o"), ElementsAre(26.5, 26.5, 53, 79.5));
  }
}

TEST_P(Probes, ShapesLieOnTheRegisteredFramesAndBadFramesAreBlank) {
  Frames drifting;
  for (int frame = 0; frame < 4; ++frame)
    drifting.push_back(makeFrame({96, 96}, PixelType::U16, [=](int x, int y) {
      return 100 + 1000 * std::exp(-std::pow(std::hypot(x - 40 - 3 * frame, y - 50) / 6, 2));
    }));
  Recipe recipe =
      chain(R"({"type": "crop", "left": 8}, {"type": "register", "metric": "phase"}, {"type": "threshold"})");
  recipe.markup.badFrames = {2};
  Lane lane(engine());
  RawFrames frames(lane, sourceOf(drifting), recipe);
  const Table traces =
      tracesOf(frames, {{ShapeKind::Point, "peak", {{40, 50}}}, {ShapeKind::Point, "edge", {{95, 50}}}}, 0);
  EXPECT_THAT(traces.column("peak"), ElementsAre(1100, DoubleNear(1100, 25), testing::IsNan(), DoubleNear(1100, 25)));
  EXPECT_TRUE(std::isnan(traces.column("edge").back())) << "it was shifted in from outside";
}

TEST_P(Probes, AKymographFollowsABentLineAtWholeSteps) {
  Lane lane(engine());
  RawFrames frames(lane, ramps(), {});
  const Kymograph kymograph(frames, {ShapeKind::Line, {}, {{0, 0}, {3, 4}, {5.5, 4}}}, 0, {1, 3});
  EXPECT_EQ(kymograph.image.size(), (Size{8, 3}));
  EXPECT_TRUE(
      matches(kymograph.image, [](int x, int y) { return (y + 1) * (x <= 5 ? 100 + 8.6 * x : 138.0 + x); }, 1e-3));
  EXPECT_THAT(failureOf([&] { Kymograph(frames, {ShapeKind::Line, {}, {{1, 1}, {1, 1}}}, 0, {0, 3}); }),
              testing::HasSubstr("one pixel long"));
}

TEST_P(Probes, ProjectionsOverTime) {
  Lane lane(engine());
  RawFrames frames(lane, ramps(), {});
  for (const auto& [projection, gain] : {std::pair{Projection::Maximum, 3.0},
                                         {Projection::Mean, 2.0},
                                         {Projection::Minimum, 1.0},
                                         {Projection::StandardDeviation, 1.0}})
    EXPECT_TRUE(matches(
        projectOverTime(frames, 0, {1, 3}, projection), [by = gain](int x, int y) { return by * (100 + x + 10 * y); },
        1e-3));
  const Frames colours =
      colourByTime(frames, 0, {0, 3}, 0, 400, [](int frame) { return frame == 0 ? Rgb{1, 0, 0} : Rgb{0, 0, 1}; });
  EXPECT_THAT((std::array{colours[0].floats()(0, 0), colours[1].floats()(0, 0), colours[2].floats()(0, 0)}),
              ElementsAre(0.25, 0, 0.75));
}

TEST(Shapes, TheyComeBackFromARoiSetAndFromAProject) {
  const std::vector<Shape> shapes{{ShapeKind::Rectangle, "soma/ü", {{1.5, 2.5}, {9.5, 7.5}}},
                                  {ShapeKind::Ellipse, "soma_ü", {{-3.5, 2.5}, {9.5, 7.25}}},
                                  {ShapeKind::Polygon, "=1+1", {{1, 1}, {8.25, 2}, {4, 9}}},
                                  {ShapeKind::Line, "axon", {{0, 0.5}, {20, 3}}, 5},
                                  {ShapeKind::Line, "bent", {{0, 0}, {5, 3}, {9, 1}}},
                                  {ShapeKind::Point, "spot", {{7, 2}}}};
  const TemporaryFolder folder;
  writeShapes(shapes, folder / "RoiSet.zip");
  EXPECT_EQ(readShapes(folder / "RoiSet.zip"), shapes);

  Project project{{"demo:nuclei"}, {}, {}};
  project.recipe.markup.shapes = shapes;
  project.otherPositions[3].badFrames = {1};
  saveProject(project, folder / "a.cellreel");
  EXPECT_EQ(loadProject(folder / "a.cellreel"), project);
  MovieOptions third;
  third.position = 3;
  EXPECT_EQ(overridden(project, third).recipe.markup, project.otherPositions[3]);
}

TEST(Wells, TheyAreFoundInTheNamesThatInstrumentsGive) {
  for (const char* name : {"B07", "b7", "B7_s2", "B/7/0", "WellB07", "B-7", "plate 1_B07"})
    EXPECT_EQ(wellIn(name), (Well{1, 6})) << name;
  EXPECT_EQ(wellIn("AF48").value().name(), "AF48");
  for (const char* name : {"Pos12", "position 3", "A0", "A100", ""}) EXPECT_FALSE(wellIn(name)) << name;
}

}  // namespace
}  // namespace cellreel::test
