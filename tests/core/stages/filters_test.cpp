#include <fmt/format.h>

#include "tests/support/opencv.hpp"
#include "tests/support/plain_regions.hpp"

namespace cellreel::test {
namespace {

class Filters : public OnBackend {
 protected:
  static constexpr double tolerance = 1e-5 * 65535;
};
CELLREEL_ON_BOTH_BACKENDS(Filters);

TEST_P(Filters, GaussianAndBandpassMatchOpenCv) {
  for (const Size size : awkwardSizes()) {
    const Frame input = randomFrame(size, PixelType::U16, 1);
    for (const double sigma : {0.1, 0.9, 4.0, 20.0})
      EXPECT_TRUE(matches(apply(fmt::format(R"({{"type": "gaussian", "sigma": {}}})", sigma), input),
                          ruleOf(openCvGaussian(toMat(input), sigma)), tolerance));
    EXPECT_TRUE(matches(apply(R"({"type": "bandpass", "large": 3})", input),
                        ruleOf(openCvGaussian(toMat(input), 1) - openCvGaussian(toMat(input), 3)), tolerance));
  }
}

TEST_P(Filters, LocalDeviationSeesFaintNoiseOnBrightCells) {
  for (const Size size : awkwardSizes()) {
    const Frame noise = randomFrame(size, PixelType::U16, 2, 5);
    const Frame input =
        makeFrame(size, PixelType::U16, [&](int x, int y) { return (x > 20 ? 60000 : 100) + noise.floats()(x, y); });
    const auto mean = openCvGaussian(toMat(input), 2);
    const auto square = openCvGaussian(toMat(input).mul(toMat(input)), 2);
    EXPECT_TRUE(matches(
        apply(R"({"type": "local_deviation", "sigma": 2})", input),
        [&](int x, int y) { return std::sqrt(greater(0.0, square(y, x) - mean(y, x) * mean(y, x))); }, 0.02));
  }
}

TEST_P(Filters, WeightedIsATrueConvolution) {
  const std::map<std::string, double> divisors{{"1 2 1 / 2 4 2 / 1 2 1", 16},
                                               {"1 0 -1 / 2 0 -2 / 1 0 -1", 1},
                                               {"1 2 3 4 5 / 0 0 1 0 0 / 5 1 1 1 1", 25},
                                               {"3", 3}};
  for (const Size size : awkwardSizes())
    for (const auto& [text, divisor] : divisors) {
      const Frame input = randomFrame(size, PixelType::U16, 3);
      Grid grid = parseGrid(text).value();
      std::ranges::reverse(grid.cells);
      cv::Mat expected = toMat(input);
      for (int pass = 0; pass < 2; ++pass)
        cv::filter2D(expected.clone(), expected, -1, cv::Mat(grid.cells).reshape(1, grid.height) / divisor, {-1, -1}, 0,
                     cv::BORDER_REPLICATE);
      EXPECT_TRUE(matches(apply(fmt::format(R"({{"type": "weighted", "repeat": 2, "kernel": "{}"}})", text), input),
                          ruleOf(expected), tolerance))
          << text;
    }
}

TEST_P(Filters, InverseGradientFollowsItsDefinition) {
  for (const Size size : awkwardSizes()) {
    const Frame input = randomFrame(size, PixelType::U16, 4, 12);
    EXPECT_TRUE(matches(
        apply(R"({"type": "inverse_gradient"})", input),
        [&](int x, int y) {
          const double centre = input.floats()(x, y);
          double sum = 0;
          double weights = 0;
          for (const auto& [dx, dy] : neighbourSteps) {
            const double value = input.floats().nearest(x + dx, y + dy);
            weights += 1 / greater(std::abs(value - centre), 0.5);
            sum += value / greater(std::abs(value - centre), 0.5);
          }
          return (centre + sum / weights) / 2;
        },
        1e-4));
  }
}

TEST_P(Filters, ClaheFollowsOpenCv) {
  const Frame noise = randomFrame({256, 192}, PixelType::U16, 5, 60);
  const Frame input = makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
    const int ramp = (x + y) / 3;
    return x + y == 0 ? 255 : ramp + noise.floats()(x, y) * (y > 0 ? 1.F : 0.F);
  });
  cv::Mat expected;
  cv::createCLAHE(3, {4, 3})->apply(cv::Mat_<u8>(toMat(input)), expected);
  // OpenCV rounds to bytes, deals out what it cuts in whole counts, and has its tile centres half a pixel off.
  EXPECT_TRUE(matches(apply(R"({"type": "clahe"})", input), ruleOf(cv::Mat_<double>(expected) * 257), 6 * 257));
  for (const Size size : awkwardSizes())
    EXPECT_TRUE(matches(apply(R"({"type": "clahe", "clip": 256, "tile": 8})", constantFrame(size, PixelType::F32, 7)),
                        constantFrame(size, PixelType::U16, 65535)));
}

TEST_P(Filters, InvertSwapsEachType) {
  EXPECT_EQ(meanOf(apply(R"({"type": "invert"})", constantFrame({3, 2}, PixelType::U16, 35))), 65500);
  EXPECT_EQ(meanOf(apply(R"({"type": "invert"})", constantFrame({3, 2}, PixelType::F32, 1.5))), -1.5);
  EXPECT_EQ(meanOf(apply(cutAtZero() + R"({"type": "invert"})", constantFrame({3, 2}, PixelType::U16, 0))), maskOn);
}

TEST_P(Filters, EvenOutStandardisesAndTurnsBordersBright) {
  const Frame input = makeFrame({90, 60}, PixelType::U16,
                                [](int x, int y) { return 30000 - (x % 9 == 0 || y % 9 == 0 ? 10 * x + 50 : 0); });
  const cv::Mat_<double> detail = toMat(input) - openCvGaussian(toMat(input), 5);
  const auto variance = openCvGaussian(detail.mul(detail), 5);
  EXPECT_TRUE(matches(
      apply(R"({"type": "even_out", "sigma": 5})", input),
      [&](int x, int y) { return -detail(y, x) / std::sqrt(variance(y, x)); }, 1e-3));
}

TEST_P(Filters, TextureReadsOneOnWhiteNoise) {
  cv::Mat_<double> noise(200, 200);
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 30000, 40);
  EXPECT_NEAR(
      meanOf(apply(R"({"type": "texture", "sigma": 10})", makeFrame({200, 200}, PixelType::U16, ruleOf(noise)))), 1,
      0.07);
}

TEST_P(Filters, CannyFindsOpenCvsEdges) {
  const Frame input = makeFrame({150, 110}, PixelType::U16,
                                ruleOf(openCvGaussian(toMat(randomFrame({150, 110}, PixelType::U16, 6, 12000)), 2)));
  cv::Mat across;
  cv::Mat down;
  cv::Sobel(cv::Mat_<u16>(toMat(input)), across, CV_32F, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
  cv::Sobel(cv::Mat_<u16>(toMat(input)), down, CV_32F, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
  cv::Mat expected;
  cv::Canny(cv::Mat_<short>(across), cv::Mat_<short>(down), expected, 8 * 150, 8 * 400, true);
  const Frame edges = apply(R"({"type": "canny", "sigma": 0, "low": 150, "high": 400})", input);
  EXPECT_GT(meanOf(edges), 10);
  // OpenCV takes the gradient beyond the frame as 0.
  EXPECT_GT(equalShare(edges, makeFrame(edges.size(), PixelType::U8, ruleOf(expected))), 0.99);
  for (const Size size : awkwardSizes())
    EXPECT_EQ(meanOf(apply(R"({"type": "canny"})", constantFrame(size, PixelType::U16, 9))), 0);
}

TEST_P(Filters, CannyFollowsAWeakEdgeOnlyFromAStrongOne) {
  const Frame input =
      makeFrame({40, 600}, PixelType::U16, [](int x, int y) { return (x >= 10 ? 700 - y : 0) + (x >= 30 ? 100 : 0); });
  EXPECT_TRUE(matches(apply(R"({"type": "canny", "sigma": 0, "low": 20, "high": 340})", input),
                      [](int x, int /*y*/) { return x == 10 ? maskOn : 0; }));
}

TEST_P(Filters, MidrangeCutsDimAndBrightObjectsAlike) {
  const auto inside = [](int x, int y) { return std::hypot(x % 50 - 25, y - 25) < 10.2; };
  const Frame sharp = makeFrame({100, 50}, PixelType::U16,
                                [&](int x, int y) { return 30000 + (inside(x, y) ? 1 : 0) * (x < 50 ? 1000 : 10000); });
  const Frame input = makeFrame(sharp.size(), PixelType::U16, ruleOf(openCvGaussian(toMat(sharp), 1.5)));
  const Frame mask =
      apply(R"({"type": "threshold", "method": "midrange", "radius": 8, "level": 0.5, "faintest": 0.05})", input);
  EXPECT_GT(
      equalShare(mask, makeFrame(mask.size(), PixelType::U8, [&](int x, int y) { return inside(x, y) ? maskOn : 0; })),
      0.98);
}

Frames fadingFrames(const std::function<double(int)>& signalAt) {
  Frames frames;
  for (int frame = 0; frame < 20; ++frame)
    frames.push_back(makeFrame({64, 64}, PixelType::U16,
                               [&](int x, int /*y*/) { return 30000 + (x < 20 ? std::round(signalAt(frame)) : 0); }));
  return frames;
}

TEST_P(Filters, BleachingIsUndoneAboveTheOffsetAndAnEmptyFrameStaysEmpty) {
  const Frames input = fadingFrames([](int frame) { return frame == 7 ? 0 : 2000 + 8000 * std::exp(-0.2 * frame); });
  for (const char* method : {"ratio", "exponential"}) {
    const Frames result = apply(fmt::format(R"({{"type": "correct_bleaching", "method": "{}"}})", method), input);
    for (int frame = 0; frame < 20; ++frame)
      EXPECT_TRUE(matches(result[frame], input[frame == 7 ? 7 : 0], 60)) << method << frame;
  }
}

TEST_P(Filters, TheBaselineIsEachPixelsOwn) {
  const Frames input = randomFrames(7, {33, 17}, PixelType::U16, 900);
  const auto with = [&](const char* method) {
    return apply(
        fmt::format(R"({{"type": "subtract_baseline", "window": 2, "background": -50, "method": "{}"}})", method),
        input);
  };
  for (const int frame : {0, 3, 6}) {
    const auto own = input[frame].floats();
    const auto window = [&](int x, int y) { return windowAt(input, frame, 2, x, y, 0); };
    EXPECT_TRUE(matches(with("mean")[frame], [&](int x, int y) { return own(x, y) - averageOf(window(x, y)); }, 1e-3));
    EXPECT_TRUE(matches(with("median")[frame], [&](int x, int y) { return own(x, y) - middleOf(window(x, y)); }));
    EXPECT_TRUE(matches(
        with("dff")[frame], [&](int x, int y) { return (own(x, y) + 50) / (middleOf(window(x, y)) + 50) - 1; }, 1e-5));
  }
}

}  // namespace
}  // namespace cellreel::test
