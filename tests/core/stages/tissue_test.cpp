#include <numbers>

#include "core/formats/memory_movie.hpp"
#include "core/methods/flow/flow_summary.hpp"
#include "tests/support/known_motion.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

using Tissue = OnBackend;
CELLREEL_ON_BOTH_BACKENDS(Tissue);

constexpr Size tissueSize{150, 110};

Frame tissueShiftedBy(Point shift) {
  return textureAt(tissueSize, [=](Point place) { return place - shift; });
}

/// Away from the edges.
double meanWithin(const Frame& frame) {
  return meanOf(makeFrame(frame.size().padded(-20), PixelType::F32,
                          [&](int x, int y) { return frame.floats()(x + 20, y + 20); }));
}

TEST_P(Tissue, FlowLeadsToTheNextFrameAndTheLastRepeatsIt) {
  const Frames frames{tissueShiftedBy({0, 0}), tissueShiftedBy({1.5, -0.5}), tissueShiftedBy({-3.5, 2})};
  for (const int scale : {4, 8, 20}) {
    const auto flow = [&](const char* show) {
      return apply(fmt::format(R"({{"type": "flow", "show": "{}", "scale": {}}})", show, scale), frames);
    };
    const Frames across = flow("x");
    EXPECT_NEAR(meanWithin(across[0]), 1.5, 0.05) << scale;
    EXPECT_NEAR(meanWithin(across[1]), -5, 0.05) << scale;
    EXPECT_TRUE(matches(across[2], across[1]));
    EXPECT_NEAR(meanWithin(flow("y")[1]), 2.5, 0.05);
    EXPECT_NEAR(meanWithin(flow("speed")[1]), std::hypot(5, 2.5), 0.05);
  }
}

TEST_P(Tissue, ASpreadingAndTurningSheetHasItsDivergenceAndCurl) {
  const Frames frames{textureAt(tissueSize,
                                [](Point place) {
                                  const Point out = place - Point{75, 55};
                                  return place + out * 0.01 + Point{-out.y, out.x} * 0.02;
                                }),
                      tissueShiftedBy({})};
  EXPECT_NEAR(meanWithin(apply(R"({"type": "flow", "show": "divergence"})", frames)[0]), 0.02, 0.002);
  EXPECT_NEAR(meanWithin(apply(R"({"type": "flow", "show": "curl"})", frames)[0]), 0.04, 0.002);
}

TEST_P(Tissue, WhatCannotMoveHasNoFlow) {
  const PixelRule still = [](int /*x*/, int /*y*/) { return 0; };
  for (const Size size : awkwardSizes()) {
    EXPECT_TRUE(matches(apply(R"({"type": "flow"})", randomFrame(size, PixelType::U16, 1)), still));
    const Frame flat = makeFrame(size, PixelType::F32, still);
    EXPECT_TRUE(matches(apply(R"({"type": "flow", "show": "curl"})", Frames{flat, flat})[0], still));
  }
}

TEST_P(Tissue, TheTableCountsOnlyWithinItsMaskAndSkipsBadFrames) {
  Frames frames;
  for (int frame = 0; frame < 5; ++frame) {
    const Frame moved = tissueShiftedBy({0, 2.0 * frame});
    const Frame still = tissueShiftedBy({});
    frames.push_back(makeFrame(tissueSize, PixelType::U16, [&](int x, int y) {
      return x < 90 ? moved.floats()(x, y) + 5000 : still.floats()(x, y);
    }));
  }
  Recipe recipe = chain(R"({"type": "threshold"}, {"type": "erode", "radius": 15},
                           {"type": "flow", "input": "source", "within": "erode"})");
  recipe.markup.badFrames = {2};
  const MovieMeasures tables = tablesOf(sourceOf(frames), recipe).front();
  using testing::DoubleNear;
  using testing::IsNan;
  EXPECT_THAT(tables.frames.column("flow_y_px_per_frame"),
              testing::ElementsAre(DoubleNear(2, 0.1), IsNan(), IsNan(), DoubleNear(2, 0.1), DoubleNear(2, 0.1)));
  EXPECT_GT(tables.frames.column("flow_order")[0], 0.99);
  EXPECT_THAT(tables.frames.column("count"), testing::Each(IsNan()));
  EXPECT_EQ(tables.cells.rowCount(), 0);
}

TEST_P(Tissue, NoiseAndADarkFrameGiveNoSpeed) {
  Chance chance(1);
  const auto noise = [&] { return chance.photograph(Image(tissueSize.height, tissueSize.width, 20.0)); };
  const auto sheet = [&](double shift) { return chance.photograph(toMat(tissueShiftedBy({shift, 0}))); };
  const Source source = filmed({noise(), noise(), sheet(0), sheet(1), noise()});
  EXPECT_THAT(tablesOf(source, chain(R"({"type": "flow"})")).front().frames.column("flow_speed_px_per_frame"),
              testing::ElementsAre(testing::IsNan(), testing::IsNan(), testing::DoubleNear(1, 0.05), testing::IsNan(),
                                   testing::IsNan()));
}

TEST(FlowSummaries, SwirlsHaveNoOrderAndTheLengthOfTheirWave) {
  constexpr double turn = 2 * std::numbers::pi / 40;
  std::vector<Point> velocities;
  for (int y = 0; y < 160; ++y)
    for (int x = 0; x < 160; ++x) velocities.push_back(Point{std::cos(turn * (x + y)), std::sin(turn * (x + y))} * 3);
  const FlowSummary flow({velocities.data(), {160, 160}}, {2, 2});
  EXPECT_NEAR(flow.speed, 3, 1e-9);
  EXPECT_NEAR(flow.order, 0, 1e-9);
  EXPECT_NEAR(flow.correlationLength, 2 * std::acos(1 / std::numbers::e) / turn, 0.05);
}

TEST_P(Tissue, ElasticRegistrationHoldsAllChannelsAndLabelsStill) {
  Frames planes;
  for (int frame = 0; frame < 5; ++frame) {
    const auto placeOf = [=](Point place) {
      return place + Point{std::sin(place.y / 25), std::cos(place.x / 30)} * (1.5 * frame);
    };
    planes.push_back(frame == 2 ? randomFrame(tissueSize, PixelType::U16, 1, 9) : textureAt(tissueSize, placeOf));
    planes.push_back(makeFrame(tissueSize, PixelType::U16, [&](int x, int y) {
      return (placeOf({1.0 * x, 1.0 * y}) - Point{60, 40}).length() < 12 ? 900 : 100;
    }));
  }
  const Source source(std::make_shared<MemoryMovie>(planes, 0, std::vector<std::string>{"sheet", "cell"}));
  for (const char* reference : {"first", "previous"}) {
    const Recipe recipe = chain(fmt::format(
        R"({{"type": "channel", "channel": 1}}, {{"type": "threshold"}}, {{"type": "label"}},
           {{"type": "register", "input": "source", "model": "elastic", "scale": 8, "reference": "{}"}},
           {{"type": "filter_cells", "input": "label"}})",
        reference));
    const Table cells = tablesOf(source, recipe).front().cells;
    EXPECT_NEAR(cells.column("x_px").at(4), 60, 0.5) << reference;
    EXPECT_NEAR(cells.column("y_px").at(4), 40, 0.5) << reference;
    EXPECT_GT(cells.column("mean_ch1").at(4), 850);
  }
  EXPECT_THAT(failureOf([&] { apply(R"({"type": "register", "model": "elastic", "reference": 1})", planes); }),
              testing::HasSubstr("first or previous"));
}

TEST(Agreement, OnFlow) {
  CELLREEL_NEED_GPU();
  const Source source = sourceOf({tissueShiftedBy({}), tissueShiftedBy({2.3, 1})});
  const Recipe recipe = chain(R"({"type": "flow"})");
  EXPECT_TRUE(
      matches(process(engines().requireGpu(), source, recipe)[0], process(engines().cpu(), source, recipe)[0], 1e-3));
}

}  // namespace
}  // namespace cellreel::test
