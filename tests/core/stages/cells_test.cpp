#include <fmt/format.h>

#include <queue>
#include <set>

#include "core/compute/ops/flood_ops.hpp"
#include "tests/support/plain_regions.hpp"

namespace cellreel::test {
namespace {

class Cells : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Cells);

std::set<float> labelsIn(const Frame& frame) {
  std::set<float> labels;
  for (int y = 0; y < frame.height(); ++y)
    for (int x = 0; x < frame.width(); ++x) labels.insert(frame.floats()(x, y));
  labels.erase(0);
  return labels;
}

TEST_P(Cells, ComponentsAreNumberedInRasterOrder) {
  Frames inputs{spiral(201)};
  for (const Size size : awkwardSizes())
    for (const double share : {0.0, 0.2, 0.42, 0.6, 1.0}) inputs.push_back(speckles(size, share));
  for (const Frame& input : inputs)
    for (const int connectivity : {4, 8})
      EXPECT_TRUE(
          matches(apply(cutAtZero() + fmt::format(R"({{"type": "label", "connectivity": {}}})", connectivity), input),
                  plainComponents(input.size(), input.floats(), connectivity)));
}

TEST_P(Cells, HolesAreBackgroundThatDoesNotReachTheEdge) {
  for (const Size size : awkwardSizes()) {
    const Frame input = speckles(size, 0.45);
    const Frame pieces = plainComponents(size, [&](int x, int y) { return maskOn - input.floats()(x, y); }, 4);
    std::map<float, double> areas;
    for (int y = 0; y < size.height; ++y)
      for (int x = 0; x < size.width; ++x)
        areas[pieces.floats()(x, y)] += x == 0 || y == 0 || x + 1 == size.width || y + 1 == size.height ? HUGE_VAL : 1;
    areas[0] = 0;
    EXPECT_TRUE(matches(apply(cutAtZero() + R"({"type": "fill_holes"})", input),
                        [&](int x, int y) { return areas[pieces.floats()(x, y)] < HUGE_VAL ? maskOn : 0; }));
    EXPECT_TRUE(matches(apply(cutAtZero() + R"({"type": "fill_holes", "max_area": 5})", input),
                        [&](int x, int y) { return areas[pieces.floats()(x, y)] <= 5 ? maskOn : 0; }));
  }
}

/// The squared distance, column and row of each pixel's nearest feature, by trying all.
auto plainNearest(Size size, const PixelRule& isFeature) {
  std::vector<std::pair<int, int>> features;
  for (int y = 0; y < size.height; ++y)
    for (int x = 0; x < size.width; ++x)
      if (isFeature(x, y) != 0) features.emplace_back(x, y);
  return [features, size](int x, int y) {
    std::tuple nearest(size.width * size.width + size.height * size.height, -1, -1);
    for (const auto& [column, row] : features)
      nearest = std::min(nearest, {(column - x) * (column - x) + (row - y) * (row - y), column, row});
    return nearest;
  };
}

TEST_P(Cells, DistancesAreExact) {
  for (const Size size : awkwardSizes())
    for (const double share : {size.width < 100 ? 0.6 : 0.99, 0.999, 1.0}) {
      const Frame input = speckles(size, share);
      const auto nearest = plainNearest(size, [&](int x, int y) { return maskOn - input.floats()(x, y); });
      EXPECT_TRUE(matches(apply(fmt::format(R"({}{{"type": "distance"}})", cutAtZero()), input),
                          [&](int x, int y) { return static_cast<float>(std::sqrt(std::get<0>(nearest(x, y)))); }));
    }
}

TEST_P(Cells, CellsGrowToTheNearestPixelsWithOneTieRule) {
  for (const Size size : awkwardSizes()) {
    const Frame mask = speckles(size, size.width < 100 ? 0.1 : 0.005);
    const Frame input = makeFrame(size, PixelType::U16,
                                  [&](int x, int y) { return mask.floats()(x, y) > 0 ? 1 + x + y * size.width : 0; });
    const auto nearest = plainNearest(size, input.floats());
    EXPECT_TRUE(
        matches(apply(R"({"type": "as_labels"}, {"type": "grow_cells", "distance": 9.5})", input), [&](int x, int y) {
          const auto [squared, column, row] = nearest(x, y);
          return column >= 0 && squared <= 90 ? input.floats()(column, row) : 0;
        }));
  }
}

/// Takes pixels from a priority queue, by level and then by steps at that level.
Frame plainWatershed(const Frame& heights, const Frame& mask, const Frame& seeds) {
  using Arrival = std::pair<int, int>;
  const Size size = heights.size();
  Frame result = constantFrame(size, PixelType::U32, 0);
  std::map<std::pair<int, int>, Arrival> arrived;
  std::priority_queue<std::tuple<Arrival, int, int>, std::vector<std::tuple<Arrival, int, int>>, std::greater<>> queue;
  for (int y = 0; y < size.height; ++y)
    for (int x = 0; x < size.width; ++x)
      if (seeds.floats()(x, y) != 0) queue.emplace(Arrival(heights.view<u16>()(x, y), 0), x, y);
  while (!queue.empty()) {
    const auto [arrival, x, y] = queue.top();
    queue.pop();
    if (mask.floats()(x, y) == 0 || !arrived.emplace(std::pair(x, y), arrival).second) continue;
    Arrival earliest = arrival;
    u32 inherited = 0;
    forEachNeighbour(size, x, y, 8, [&, next = Arrival(arrival.first, arrival.second + 1)](int column, int row) {
      const auto known = arrived.find({column, row});
      if (known == arrived.end())
        queue.emplace(std::max(Arrival(heights.view<u16>()(column, row), 0), next), column, row);
      else if (known->second < earliest)
        std::tie(earliest, inherited) = std::pair(known->second, result.view<u32>()(column, row));
    });
    result.view<u32>()(x, y) = seeds.floats()(x, y) != 0 ? seeds.view<u32>()(x, y) : inherited;
  }
  return result;
}

TEST_P(Cells, TheWatershedEqualsASerialFloodAlsoOnPlateaus) {
  const auto worker = engine().backend().makeWorker(Priority::Interactive);
  for (const Size size : awkwardSizes())
    for (const int levels : {1, 4, 65536}) {
      const Frame heights = randomFrame(size, PixelType::U16, 7, levels);
      const Frame mask = makeFrame(size, PixelType::U8, speckles(size, 0.7, 2).floats());
      const Frame seeds = plainComponents(
          size, [few = speckles(size, size.width < 100 ? 0.1 : 0.002, 3)](int x, int y) { return few.floats()(x, y); },
          8);
      EXPECT_TRUE(matches(worker->download(worker->run(
                              op::Watershed{worker->upload(heights), worker->upload(mask), worker->upload(seeds)})),
                          plainWatershed(heights, mask, seeds)));
    }
}

Frame twoDisks(double apart) {
  return makeFrame({81, 41}, PixelType::U16, [=](int x, int y) {
    const double out = std::hypot(std::abs(x - 40) - apart / 2, y - 20);
    return out < 15 ? 1000 - 4 * out * out : 0;
  });
}

TEST_P(Cells, TouchingCellsAreSplitByShapeIntensityOrSeeds) {
  const Frame input = twoDisks(24);
  const auto halves = [&](int x, int y) { return (input.floats()(x, y) > 0 ? 1 : 0) * (x <= 40 ? 1 : 2); };
  for (const char* settings : {R"("neck": 2)", R"("landscape": "source")"})
    EXPECT_TRUE(matches(apply(cutAtZero() + R"({"type": "watershed", )" + settings + "}", input), halves)) << settings;
  EXPECT_EQ(labelsIn(apply(cutAtZero() + R"({"type": "watershed", "neck": 8})", input)).size(), 1);

  EXPECT_EQ(
      labelsIn(
          apply(
              cutAtZero() +
                  R"({"type": "erode", "radius": 11}, {"type": "dilate", "radius": 11}, {"type": "watershed", "neck": 99, "seeds": "erode"})",
              input))
          .size(),
      2);
}

TEST_P(Cells, ASheetIsFilledFromItsMinimaAndSmallCellsJoinNeighbours) {
  const Frame walls =
      makeFrame({60, 20}, PixelType::U16, [](int x, int /*y*/) { return x == 25 || x == 31 ? 900 + x : 0; });
  EXPECT_TRUE(matches(apply(R"({"type": "watershed", "smooth": 0})", walls),
                      [](int x, int /*y*/) { return 1 + (x > 25 ? 1 : 0) + (x > 31 ? 1 : 0); }));
  EXPECT_TRUE(matches(apply(R"({"type": "watershed", "smooth": 0, "min_area": 200})", walls),
                      [](int x, int /*y*/) { return x < 31 ? 1 : 2; }));
}

TEST_P(Cells, CellsAreDroppedByAreaIntensityAndBorderAndKeepTheirNumbers) {
  const Frame input = makeFrame({50, 20}, PixelType::F32, [](int x, int y) {
    const int side = 2 + x / 10;
    return x % 10 < side && y > 0 && y <= side ? 1 + 1'000'000 * (x / 10) : 0;
  });
  const auto kept = [&](const std::string& limits) {
    return labelsIn(apply(R"({"type": "as_labels"}, {"type": "filter_cells", )" + limits + "}", input));
  };
  EXPECT_THAT(kept(R"("min_area": 9, "max_area": 25)"), testing::ElementsAre(1'000'001, 2'000'001, 3'000'001));
  EXPECT_THAT(kept(R"("max_intensity": 1000001, "border": true)"), testing::ElementsAre(1'000'001));
  EXPECT_THAT(kept(R"("min_intensity": 3000002)"), testing::ElementsAre(4'000'001));
}

TEST_P(Cells, FramesThatHoldNoLabelsAreRefused) {
  for (const double value : {-1.0, 0.5, 2e7})
    EXPECT_THAT(failureOf([&] { apply(R"({"type": "as_labels"})", constantFrame({4, 4}, PixelType::F32, value)); }),
                testing::HasSubstr("whole numbers"));
}

}  // namespace
}  // namespace cellreel::test
