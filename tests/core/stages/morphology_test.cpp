#include <fmt/format.h>

#include "core/compute/ops/flood_ops.hpp"
#include "tests/support/opencv.hpp"
#include "tests/support/plain_regions.hpp"

namespace cellreel::test {
namespace {

class Morphology : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Morphology);

cv::Mat elementFor(const std::string& shape, int radius) {
  cv::Mat_<u8> element(2 * radius + 1, 2 * radius + 1);
  for (int y = -radius; y <= radius; ++y)
    for (int x = -radius; x <= radius; ++x)
      element(y + radius, x + radius) =
          shape == "square" || (shape == "disk" ? x * x + y * y <= radius * radius : x * y == 0) ? 1 : 0;
  return element;
}

PixelRule openCvMorphology(const Frame& input, int operation, const cv::Mat& element) {
  cv::Mat result;
  cv::morphologyEx(toMat(input), result, operation, element, {-1, -1}, 1, cv::BORDER_REPLICATE);
  return ruleOf(result);
}

TEST_P(Morphology, EveryShapeAndOperationMatchesOpenCv) {
  const std::map<std::string, int> operations{
      {"erode", cv::MORPH_ERODE}, {"dilate", cv::MORPH_DILATE}, {"open", cv::MORPH_OPEN}, {"close", cv::MORPH_CLOSE}};
  int turn = 0;
  for (const Size size : awkwardSizes())
    for (const std::string shape : {"disk", "square", "cross"})
      for (const int radius : {0, 1, 2, 7, size.width < 100 ? 40 : 9}) {
        const auto& [name, operation] = *std::next(operations.begin(), ++turn % 4);
        const Frame input = randomFrame(size, turn % 3 == 0 ? PixelType::F32 : PixelType::U16, turn);
        const std::string stage = fmt::format(R"({{"type": "{}", "shape": "{}", "radius": {}}})", name, shape, radius);
        EXPECT_TRUE(matches(apply(stage, input), openCvMorphology(input, operation, elementFor(shape, radius))))
            << stage;
      }
}

TEST_P(Morphology, ADrawnShapeIsMirroredForDilation) {
  const Frame input = speckles({40, 30}, 0.5);
  const cv::Mat element = (cv::Mat_<u8>(3, 5) << 1, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0);
  cv::Mat mirror;
  cv::flip(element, mirror, -1);
  const std::string drawn = R"("shape": "drawn", "element": "1 1 1 0 1 / 0 0 0 1 1 / 0 1 0 0 0"})";
  EXPECT_TRUE(matches(apply(cutAtZero() + R"({"type": "erode", )" + drawn, input),
                      openCvMorphology(input, cv::MORPH_ERODE, element)));
  EXPECT_TRUE(matches(apply(cutAtZero() + R"({"type": "dilate", )" + drawn, input),
                      openCvMorphology(input, cv::MORPH_DILATE, mirror)));
}

TEST_P(Morphology, TheBackgroundGoesAsInATopHat) {
  const Frame input = randomFrame({90, 70}, PixelType::U16, 1);
  EXPECT_TRUE(matches(apply(R"({"type": "subtract_background"})", input),
                      openCvMorphology(input, cv::MORPH_TOPHAT, elementFor("square", 25))));
  EXPECT_TRUE(matches(apply(R"({"type": "subtract_background", "shape": "disk", "radius": 4, "dark": true})", input),
                      openCvMorphology(input, cv::MORPH_BLACKHAT, elementFor("disk", 4))));
}

/// By erosion where `sign` is -1.
PixelRule plainReconstruction(const Frame& input, const PixelRule& marker, double sign) {
  const Frame mask = makeFrame(input.size(), PixelType::F32, [&](int x, int y) { return sign * input.floats()(x, y); });
  const Frame start = makeFrame(input.size(), PixelType::F32,
                                [&](int x, int y) { return lesser<double>(sign * marker(x, y), mask.floats()(x, y)); });
  return [sign, width = input.width(),
          values = vincentReconstruction(start.view<const float>(), mask.view<const float>())](int x, int y) {
    return sign * values[y * width + x];
  };
}

TEST_P(Morphology, ReconstructionIsExactInBothDirections) {
  for (const Size size : awkwardSizes())
    for (const PixelType type : {PixelType::U16, PixelType::F32}) {
      const Frame input = randomFrame(size, type, 3, 2000);
      const FloatView in = input.floats();
      EXPECT_TRUE(matches(apply(R"({"type": "reconstruct", "h": 150})", input),
                          plainReconstruction(input, [&](int x, int y) { return greater(in(x, y) - 150, 0.F); }, 1)));
      EXPECT_TRUE(matches(apply(R"({"type": "reconstruct", "h": 900, "by": "erosion"})", input),
                          plainReconstruction(input, [&](int x, int y) { return in(x, y) + 900; }, -1)));
    }
}

TEST_P(Morphology, ReconstructionFollowsASpiralThroughEveryTile) {
  const Frame corridor = spiral(301);
  const Frame input = makeFrame(corridor.size(), PixelType::U16,
                                [&](int x, int y) { return x + y == 0 ? 1000 : corridor.floats()(x, y); });
  const Frame result = apply(R"({"type": "reconstruct", "h": 800})", input);
  EXPECT_TRUE(matches(result, [&](int x, int y) { return corridor.floats()(x, y) > 0 ? 200 : 0; }));
  EXPECT_GT(meanOf(result), 99);
}

TEST_P(Morphology, AnEarlierStageCanBeTheMarker) {
  const Frame input = randomFrame({70, 50}, PixelType::U16, 4, 500);
  const std::string marker = R"({"type": "erode", "id": "low"}, {"type": "dilate", "radius": 2})";
  const Frame low = apply(R"({"type": "erode"})", input);
  EXPECT_TRUE(matches(apply(marker + R"(, {"type": "reconstruct", "marker": "low"})", input),
                      plainReconstruction(apply(marker, input), low.floats(), 1)));
}

}  // namespace
}  // namespace cellreel::test
