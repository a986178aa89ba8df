#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

class Equalization : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Equalization);

PixelRule plainLocalRank(const Frame& frame, int radius) {
  return [radius, levels = plainLevels(frame)](int x, int y) {
    const auto in = levels.view<const u16>();
    int count = 0;
    for (int dy = -radius; dy <= radius; ++dy)
      for (int dx = -radius; dx <= radius; ++dx) count += in.nearest(x + dx, y + dy) <= in(x, y) ? 1 : 0;
    return std::round(65535.0 * count / ((2 * radius + 1) * (2 * radius + 1)));
  };
}

std::string localEqualize(int radius) {
  return fmt::format(R"({{"type": "local_equalize", "radius": {}}})", radius);
}

TEST_P(Equalization, LocalIsExactForEveryRadius) {
  const Frame input = randomFrame({19, 11}, PixelType::U16, 1);
  for (int radius = 0; radius <= 127; ++radius)
    EXPECT_TRUE(matches(apply(localEqualize(radius), input), plainLocalRank(input, radius))) << radius;
}

TEST_P(Equalization, LocalIsExactAcrossTilesWithTiesAndFloats) {
  for (const Size size : awkwardSizes())
    for (const Frame& input : {randomFrame(size, PixelType::U16, 1), randomFrame(size, PixelType::U16, 2, 3),
                               randomFrame(size, PixelType::F32, 3), constantFrame(size, PixelType::F32, 4)})
      for (const int radius : {9, 13})
        EXPECT_TRUE(matches(apply(localEqualize(radius), input), plainLocalRank(input, radius)));
  const Frame flat = constantFrame({33, 17}, PixelType::U16, 65535);
  EXPECT_TRUE(matches(apply(localEqualize(127), flat), flat)) << "the highest count";
  const Frame wide = randomFrame({135, 67}, PixelType::U16, 4);
  for (const int radius : {31, 100})
    EXPECT_TRUE(matches(apply(localEqualize(radius), wide), plainLocalRank(wide, radius)));
}

TEST_P(Equalization, WholeFrameGivesTheShareAtOrBelow) {
  for (const Size size : awkwardSizes())
    for (const Frame& input : {randomFrame(size, PixelType::U16, 1), randomFrame(size, PixelType::U16, 2, 5),
                               randomFrame(size, PixelType::F32, 3), constantFrame(size, PixelType::U16, 0)}) {
      const Frame levels = plainLevels(input);
      std::vector<u16> sorted(levels.values<u16>().begin(), levels.values<u16>().end());
      std::ranges::sort(sorted);
      EXPECT_TRUE(matches(apply(R"({"type": "equalize"})", input), [&](int x, int y) {
        return std::round(
            65535.0 * static_cast<double>(std::ranges::upper_bound(sorted, levels.view<u16>()(x, y)) - sorted.begin()) /
            static_cast<double>(sorted.size()));
      }));
    }
}

}  // namespace
}  // namespace cellreel::test
