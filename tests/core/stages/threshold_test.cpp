#include <opencv2/imgproc.hpp>

#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

class Threshold : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Threshold);

std::string threshold(const std::string& values) {
  return R"({"type": "threshold", )" + values + "}";
}

PixelRule above(const Frame& frame, double level) {
  return [=](int x, int y) { return frame.floats()(x, y) > level ? 255 : 0; };
}

/// Tries every level that occurs, with `rate` given the values at or below it and the rest.
double bestLevel(const Frame& levels,
                 const std::function<double(const std::vector<double>&, const std::vector<double>&)>& rate) {
  std::vector<double> sorted(levels.values<u16>().begin(), levels.values<u16>().end());
  std::ranges::sort(sorted);
  double best = -HUGE_VAL;
  double chosen = HUGE_VAL;
  for (auto split = sorted.begin() + 1; split != sorted.end(); ++split) {
    if (*split == split[-1]) continue;
    if (const double score = rate({sorted.begin(), split}, {split, sorted.end()}); score > best)
      std::tie(best, chosen) = std::pair(score, split[-1]);
  }
  return chosen;
}

double plainOtsu(const Frame& levels) {
  return bestLevel(levels, [](const auto& low, const auto& high) {
    return static_cast<double>(low.size() * high.size()) * std::pow(averageOf(high) - averageOf(low), 2);
  });
}

/// A bright square on a darker background, both noisy.
Frame twoPopulations(int seed, double offset, double contrast) {
  const Frame a = randomFrame({60, 50}, PixelType::U16, seed, 30);
  const Frame b = randomFrame(a.size(), PixelType::U16, seed + 100, 30);
  return makeFrame(a.size(), PixelType::U16, [&](int x, int y) {
    return offset + a.floats()(x, y) + b.floats()(x, y) + (x < 20 && y < 25 ? contrast : 0);
  });
}

TEST_P(Threshold, OtsuMaximisesTheVarianceBetweenClasses) {
  for (const Size size : awkwardSizes())
    for (const PixelType type : {PixelType::U16, PixelType::F32}) {
      const Frame input = randomFrame(size, type, 5, size.pixels() > 1000 ? 300 : 65536);
      EXPECT_TRUE(matches(apply(threshold(R"("method": "otsu")"), input),
                          above(plainLevels(input), plainOtsu(plainLevels(input)))));
    }
}

TEST_P(Threshold, TheLowestOfEqualLevelsWins) {
  const Frame input = makeFrame({3, 1}, PixelType::U16, [](int x, int /*y*/) { return 30000 + 10 * x; });
  EXPECT_TRUE(matches(apply(threshold(R"("method": "otsu")"), input), above(input, 30000)));
}

TEST_P(Threshold, AConstantFrameGivesAnEmptyMask) {
  for (const char* method : {"otsu", "triangle", "li", "gradient", "local"})
    for (const char* rest : {R"("dark": false)", R"("dark": true)", R"("scope": "movie")", R"("scope": "smoothed")"})
      for (const PixelType type : {PixelType::U16, PixelType::F32})
        EXPECT_EQ(meanOf(apply(threshold(fmt::format(R"("method": "{}", {})", method, rest)),
                               constantFrame({9, 4}, type, 77))),
                  0)
            << method << rest;
}

TEST_P(Threshold, ManualIsStrictlyAboveAndDarkIsTheRest) {
  for (const PixelType type : {PixelType::U16, PixelType::F32})
    for (const double value : {-3.0, 0.0, 1.0, 4.999999999, 5.0, 1e9}) {
      const Frame input = randomFrame({33, 17}, type, 1, 60);
      EXPECT_TRUE(matches(apply(threshold(fmt::format(R"("method": "manual", "value": {})", value)), input),
                          above(input, value)));
      EXPECT_TRUE(
          matches(apply(threshold(fmt::format(R"("method": "manual", "dark": true, "value": {})", value)), input),
                  [&](int x, int y) { return 255 - above(input, value)(x, y); }));
    }
}

TEST_P(Threshold, LiMinimisesCrossEntropy) {
  const Frame input = twoPopulations(1, 500, 50);
  const double lowest = std::ranges::min(input.values<u16>());
  const auto part = [&](const std::vector<double>& values) {
    const double mean = averageOf(values) - lowest;
    return mean > 0 ? static_cast<double>(values.size()) * mean * std::log(mean) : 0;
  };
  EXPECT_TRUE(matches(
      apply(threshold(R"("method": "li")"), input),
      above(input, bestLevel(input, [&](const auto& low, const auto& high) { return part(low) + part(high); }))));
}

TEST_P(Threshold, TriangleIsWithinALevelOfOpenCv) {
  const Frame noise = randomFrame({300, 200}, PixelType::U16, 1);
  const Frame input = makeFrame(noise.size(), PixelType::U16,
                                [&](int x, int y) { return 10 - 12 * std::log((noise.floats()(x, y) + 1) / 65536); });
  cv::Mat bytes;
  cv::Mat(input.height(), input.width(), CV_16U, input.data()).convertTo(bytes, CV_8U);
  const double level = cv::threshold(bytes, bytes, 0, 255, cv::THRESH_TRIANGLE);
  const Frame mask = apply(threshold(R"("method": "triangle")"), input);
  EXPECT_TRUE(matches(mask, above(input, level)) || matches(mask, above(input, level - 1)));
}

TEST_P(Threshold, GradientTakesTheLevelWithTheLargestLaplacian) {
  const Frame input = twoPopulations(2, 100, 40);
  std::map<double, std::vector<double>> laplacians;
  for (int y = 0; y < input.height(); ++y)
    for (int x = 0; x < input.width(); ++x) {
      const auto window = windowAt({input}, 0, 0, x, y, 1);
      laplacians[window[4]].push_back(std::abs(std::accumulate(window.begin(), window.end(), 0.0) - 9 * window[4]));
    }
  const double level =
      bestLevel(input, [&](const auto& low, const auto& /*high*/) { return averageOf(laplacians.at(low.back())); });
  EXPECT_TRUE(matches(apply(threshold(R"("method": "gradient")"), input), above(input, level)));
}

TEST_P(Threshold, LocalComparesWithTheSurroundingMean) {
  const Frame input = twoPopulations(3, 100, 90);
  EXPECT_TRUE(matches(apply(threshold(R"("method": "local", "radius": 3, "offset": 2.5)"), input), [&](int x, int y) {
    return input.floats()(x, y) > averageOf(windowAt({input}, 0, 0, x, y, 3)) + 2.5 ? 255 : 0;
  }));
}

TEST_P(Threshold, FactorAndFloorMoveTheLevel) {
  const Frame input = twoPopulations(4, 100, 60);
  EXPECT_TRUE(matches(apply(threshold(R"("factor": 0.9)"), input), above(input, 0.9 * plainOtsu(input))));
  EXPECT_TRUE(matches(apply(threshold(R"("floor": 190)"), input), above(input, 190)));
}

TEST_P(Threshold, AnAutomaticFloorKeepsAnEmptyFrameEmpty) {
  const Frames masks =
      apply(threshold(R"("floor": "auto")"),
            Frames{twoPopulations(1, 30000, 400), twoPopulations(2, 30000, 0), twoPopulations(3, 30000, 400)});
  EXPECT_EQ(meanOf(masks[1]), 0);
  EXPECT_TRUE(matches(masks[0], [](int x, int y) { return x < 20 && y < 25 ? 255 : 0; }));
  EXPECT_EQ(meanOf(apply(threshold(R"("floor": "auto", "dark": true)"), twoPopulations(2, 30000, 0))), 0);
}

TEST_P(Threshold, MovieScopePoolsAllFrames) {
  for (const PixelType type : {PixelType::U16, PixelType::F32}) {
    const Frames input{randomFrame({20, 10}, type, 1, 100), randomFrame({20, 10}, type, 2, 900)};
    const Frame pooled =
        plainLevels(makeFrame({20, 20}, type, [&](int x, int y) { return input[y / 10].floats()(x, y % 10); }));
    const Frames masks = apply(threshold(R"("scope": "movie")"), input);
    const PixelRule expected = above(pooled, plainOtsu(pooled));
    for (const int t : {0, 1}) EXPECT_TRUE(matches(masks[t], [&](int x, int y) { return expected(x, y + 10 * t); }));
  }
}

TEST_P(Threshold, SmoothedScopeIgnoresOneOddFrame) {
  Frames input(9, twoPopulations(1, 100, 80));
  input[4] =
      makeFrame(input[0].size(), PixelType::U16, [&](int x, int y) { return x > 50 ? 9000 : input[0].floats()(x, y); });
  EXPECT_TRUE(
      matches(apply(threshold(R"("scope": "smoothed", "window": 3)"), input)[4], above(input[4], plainOtsu(input[0]))));
}

}  // namespace
}  // namespace cellreel::test
