#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

class Smoothing : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Smoothing);

Frames plainBoxFilter(Frames frames, int radius, int reach, int repeat, bool median) {
  for (int pass = 0; pass < repeat; ++pass) {
    Frames next;
    for (int t = 0; t < std::ssize(frames); ++t)
      next.push_back(makeFrame(frames[t].size(), median ? frames[t].type() : PixelType::F32, [&](int x, int y) {
        const auto window = windowAt(frames, t, reach, x, y, radius);
        return median ? middleOf(window) : averageOf(window);
      }));
    frames = next;
  }
  return frames;
}

PixelRule plainNlm(const Frame& frame, int patch, int search, double h, double sigma) {
  return [=, in = frame.floats()](int x, int y) {
    double weights = 0;
    double sum = 0;
    for (int dy = -search; dy <= search; ++dy)
      for (int dx = -search; dx <= search; ++dx) {
        double squares = 0;
        for (int py = y - patch; py <= y + patch; ++py)
          for (int px = x - patch; px <= x + patch; ++px) {
            const double gap = static_cast<double>(in.nearest(px, py)) - in.nearest(px + dx, py + dy);
            squares += gap * gap;
          }
        const double weight =
            std::exp(-std::max(squares / std::pow(2 * patch + 1, 2) - 2 * sigma * sigma, 0.0) / (h * h));
        weights += weight;
        sum += weight * in.nearest(x + dx, y + dy);
      }
    return sum / weights;
  };
}

std::string nlm(int patch, int search, double h, double sigma) {
  return fmt::format(R"({{"type": "nlm", "patch_radius": {}, "search_radius": {}, "h": {}, "sigma": {}}})", patch,
                     search, h, sigma);
}

TEST_P(Smoothing, MedianIsExactForEveryRadius) {
  for (const PixelType type : {PixelType::U16, PixelType::F32})
    for (int radius = 0; radius <= 15; ++radius)
      for (const Size size : radius <= 3 ? awkwardSizes() : std::vector<Size>{{1, 1}, {37, 19}}) {
        const Frames input = randomFrames(1, size, type);
        EXPECT_TRUE(matches(apply(fmt::format(R"({{"type": "median", "radius": {}}})", radius), input),
                            plainBoxFilter(input, radius, 0, 1, true)))
            << radius;
      }
}

TEST_P(Smoothing, RepeatedMedianEqualsSinglePasses) {
  for (const PixelType type : {PixelType::U16, PixelType::F32})
    for (const Size size : awkwardSizes())
      for (const auto& [radius, repeat] : {std::pair{1, 2}, {1, 7}, {1, 20}, {2, 2}}) {
        const Frames input = randomFrames(1, size, type);
        EXPECT_TRUE(
            matches(apply(fmt::format(R"({{"type": "median", "radius": {}, "repeat": {}}})", radius, repeat), input),
                    plainBoxFilter(input, radius, 0, repeat, true)))
            << repeat;
      }
}

TEST_P(Smoothing, MediansTakeMasks) {
  const std::string cut = R"({"type": "threshold", "method": "manual", "value": 32000})";
  const Frames input = randomFrames(3, {71, 45}, PixelType::U16);
  const Frames masks = apply(cut, input);
  for (const int radius : {1, 2, 9}) {
    EXPECT_TRUE(matches(apply(cut + fmt::format(R"(, {{"type": "median", "radius": {}}})", radius), input),
                        plainBoxFilter(masks, radius, 0, 1, true)));
    EXPECT_TRUE(matches(apply(cut + fmt::format(R"(, {{"type": "median_xyt", "radius": {}}})", radius), input),
                        plainBoxFilter(masks, radius, 1, 1, true)));
  }
}

TEST_P(Smoothing, TemporalFiltersMatchTheBoxAtEveryFrame) {
  struct Case {
    int length, radius, reach, repeat;
    Size size;
  };
  std::vector<Case> cases{{1, 1, 1, 2, {33, 17}}, {2, 0, 2, 1, {9, 5}},   {6, 2, 2, 3, {21, 13}},
                          {3, 15, 7, 1, {5, 4}},  {3, 1, 0, 2, {33, 17}}, {3, 0, 0, 1, {4, 4}}};
  for (const Size size : awkwardSizes()) cases.push_back({4, 1, 1, 2, size});
  for (int radius = 2; radius <= 15; ++radius) cases.push_back({2, radius, 1, 1, {11, 7}});
  for (const PixelType type : {PixelType::U16, PixelType::F32})
    for (const auto& [length, radius, reach, repeat, size] : cases) {
      const Frames input = randomFrames(length, size, type);
      const std::string values = fmt::format(R"("radius": {}, "frames": {}, "repeat": {}}})", radius, reach, repeat);
      EXPECT_TRUE(matches(apply(R"({"type": "median_xyt", )" + values, input),
                          plainBoxFilter(input, radius, reach, repeat, true)))
          << values;
      const Frames means = apply(R"({"type": "mean_xyt", )" + values, input);
      const Frames expected = plainBoxFilter(input, radius, reach, repeat, false);
      for (int t = 0; t < length; ++t) EXPECT_TRUE(matches(means[t], expected[t], 0.1)) << values;
    }
}

TEST_P(Smoothing, NlmFollowsItsDefinition) {
  for (const PixelType type : {PixelType::U16, PixelType::F32}) {
    const double range = type == PixelType::U16 ? 700 : 100;
    const auto check = [&](Size size, int patch, int search) {
      const Frame input = randomFrame(size, type, patch, 700);
      EXPECT_TRUE(matches(apply(nlm(patch, search, range / 4, range / 5), input),
                          plainNlm(input, patch, search, range / 4, range / 5), 1e-5 * range))
          << patch << " " << search;
    };
    for (const Size size : awkwardSizes()) check(size, 3, 2);
    for (int patch = 0; patch <= 7; ++patch) check({139, 35}, patch, 1);
    for (int search = 0; search <= 15; ++search) check({131, 3}, 1, search);
    check({6, 5}, 7, 15);
  }
}

TEST_P(Smoothing, NlmKeepsDimDetailBesideBrightCellsOverACameraOffset) {
  const Frame noise = randomFrame({70, 40}, PixelType::U16, 1, 12);
  const Frame input = makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
    return 30000 + noise.floats()(x, y) + (std::hypot(x - 30, y - 15) < 9 ? 30000.0 : 0.0);
  });
  EXPECT_TRUE(matches(apply(nlm(3, 5, 3, 3), input), plainNlm(input, 3, 5, 3, 3), 0.01));
}

TEST_P(Smoothing, ConstantFramesStayExactlyConstant) {
  const Frames input(3, constantFrame({40, 9}, PixelType::U16, 30001));
  for (const char* type : {"median", "median_xyt", "mean_xyt", "nlm"})
    EXPECT_TRUE(matches(apply(fmt::format(R"({{"type": "{}"}})", type), input), input)) << type;
}

TEST_P(Smoothing, NlmDerivesItsStrengthFromTheNoise) {
  Lane lane(engine());
  // Uniform noise over n levels has a standard deviation of n / √12.
  const Plan plan = bindRecipe(lane, sourceOf(randomFrames(3, {200, 150}, PixelType::U16, 346)),
                               chain(R"({"type": "nlm", "sigma": 7})"));
  EXPECT_NEAR(plan.stages()[0]->arguments.number("h"), 100, 6);
  EXPECT_EQ(plan.stages()[0]->arguments.number("sigma"), 7);
}

}  // namespace
}  // namespace cellreel::test
