#include <numbers>

#include "core/formats/memory_movie.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using Signals = OnBackend;
CELLREEL_ON_BOTH_BACKENDS(Signals);

std::string baselineBy(const char* method, int window) {
  return fmt::format(R"({{"type": "subtract_baseline", "method": "{}", "window": {}}})", method, window);
}

TEST_P(Signals, BaselinesTakeSlowWavesAndLeaveQuickOnesInPlace) {
  const std::array periods{300.0, 30.0, 6.0};
  const auto wave = [&](int x, int frame) { return 500 * std::sin(2 * std::numbers::pi * frame / periods.at(x)); };
  Frames frames;
  for (int frame = 0; frame < 160; ++frame)
    frames.push_back(makeFrame({3, 1}, PixelType::F32, [&](int x, int /*y*/) { return 3000 + wave(x, frame); }));
  for (const char* method : {"fir", "iir", "wavelet"}) {
    const Frames kept = apply(baselineBy(method, 10), frames);
    for (int frame = 65; frame < 95; ++frame) {
      EXPECT_NEAR(kept[frame].floats()(0, 0), 0, 5) << method;
      // The wavelet halves a wave of 32 frames.
      EXPECT_NEAR(kept[frame].floats()(1, 0), wave(1, frame) / 2, method[0] == 'w' ? 60 : 5) << method;
      EXPECT_NEAR(kept[frame].floats()(2, 0), wave(2, frame), 5) << method;
    }
  }
}

TEST_P(Signals, ATrendVanishesUpToTheEndsOfAMovieOfAnyLength) {
  for (const int length : {1, 2, 7, 40})
    for (const char* method : {"fir", "iir", "wavelet"}) {
      Frames frames;
      for (int frame = 0; frame < length; ++frame)
        frames.push_back(makeFrame({5, 3}, PixelType::U16, [=](int x, int /*y*/) { return 9000 - 40 * x * frame; }));
      for (const Frame& frame : apply(baselineBy(method, 4), frames))
        EXPECT_TRUE(matches(frame, [](int /*x*/, int /*y*/) { return 0; }, 0.01)) << method << length;
    }
}

TEST_P(Signals, ScrubbingGivesTheValuesOfPlayingInMemoryThatDoesNotGrow) {
  const Frames frames = randomFrames(60, {9, 7}, PixelType::U16);
  const Recipe recipe = chain(baselineBy("iir", 3));
  const Frames played = process(engine(), sourceOf(frames), recipe);
  Lane lane(engine());
  const Plan plan = bindRecipe(lane, sourceOf(frames), recipe);
  for (const int frame : {41, 3, 59, 30, 0})
    EXPECT_TRUE(matches(lane.worker().download(lane.frameOf(plan, plan.output(), frame)), played[frame]));
  const Plan longer = bindRecipe(lane, Source(std::make_shared<MemoryMovie>(frames, 6000)), recipe);
  EXPECT_EQ(longer.workingSetBytes({longer.output()}), plan.workingSetBytes({plan.output()}));
}

/// Two dyes in stripes that cross, in three channels above a background of 100.
class Dyes : public OnBackend {
 protected:
  static double first(int x, int /*y*/) { return x / 10 % 2 * (1000 + 10 * x); }
  static double second(int /*x*/, int y) { return y / 10 % 2 * 2000; }

  static Frame unmixed(const std::string& values) {
    Frames planes;
    for (const Point spectrum : {Point{1, 0.1}, Point{0.5, 0.5}, Point{0.1, 1}})
      planes.push_back(makeFrame({80, 60}, PixelType::U16,
                                 [&](int x, int y) { return 100 + spectrum.dot({first(x, y), second(x, y)}); }));
    const Source source(std::make_shared<MemoryMovie>(planes, 0, std::vector<std::string>{"a", "b", "c"}));
    return process(engine(), source, chain(R"({"type": "unmix", )" + values + "}")).front();
  }
};
CELLREEL_ON_BOTH_BACKENDS(Dyes);

TEST_P(Dyes, AMatrixGivesTheAmountsWhicheverWayItFits) {
  EXPECT_TRUE(matches(unmixed(R"("matrix": "1 0.5 0.1 / 0.1 0.5 1", "background": 100)"), first, 0.01));
  EXPECT_TRUE(
      matches(unmixed(R"("matrix": [[1, 0.1], [0.5, 0.5], [0.1, 1]], "background": "100 100 100", "component": 1)"),
              second, 0.01));
  EXPECT_LT(meanOf(unmixed(R"("matrix": "1 0.5 0.1 / 0.1 0.5 1", "background": 100, "component": "residual")")), 0.01);
  EXPECT_GT(meanOf(unmixed(R"("matrix": "1 0.5 0.1", "background": 100, "component": "residual")")), 100);
}

TEST_P(Dyes, BlindMethodsFindTheSpectraAndTheBackground) {
  EXPECT_TRUE(matches(unmixed(R"("method": "vca", "components": 2)"), first, 2));
  EXPECT_TRUE(matches(unmixed(R"("method": "sisal", "components": 2, "component": 1)"), second, 30));
}

TEST_P(Dyes, WhatCannotBeUnmixedIsRefusedWithTheReason) {
  for (const auto& [values, reason] : std::map<std::string, std::string>{
           {R"("matrix": "1 2 3 / 2 4 6")", "singular"},
           {R"("matrix": "1 2 3 / 0 0 0")", "singular"},
           {R"("matrix": "1 0 0 / 0 1 0 / 0 0 1 / 1 1 1")", "4 dyes need at least 4 channels"},
           {R"("matrix": "1 0 / 0 1")", "the movie has 3 channels"},
           {R"("matrix": "1 0 0 / 0 1")", "rows of one length"},
           {R"("matrix": "1 0 0", "component": 1)", "no component 1"},
           {R"("background": "1 2")", "one for each of the 3 channels"},
           {R"("method": "vca")", "do not show 3 dyes"}})
    EXPECT_THAT(failureOf([&, &values = values] { unmixed(values); }), testing::HasSubstr(reason));
}

}  // namespace
}  // namespace cellreel::test
