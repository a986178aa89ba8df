#include "core/methods/tracking/migration.hpp"

#include <gmock/gmock.h>
#include <functional>
#include <random>
#include <ranges>

namespace cellreel {
namespace {

/// 400 cells over 60 frames. `stepOf` gets the time that has passed, and the cell's heading, which it may change.
std::vector<Walk> walksOf(const std::function<Point(double, double&)>& stepOf, bool uneven = false, bool gaps = false) {
  std::vector<Walk> walks(400);
  for (u64 cell = 0; Walk & walk : walks) {
    Point place;
    double heading = static_cast<double>(++cell);
    for (double time = 0; const int frame : std::views::iota(0, 60)) {
      const double passed = uneven && frame % 7 == 3 ? 180 : 60;
      time += passed;
      place = place + stepOf(passed, heading);
      if (!gaps || (cell + frame) % 5 != 0) walk.push_back({frame, time, place});
    }
  }
  return walks;
}

class Walks : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  static std::vector<Walk> walks(const std::function<Point(double, double&)>& stepOf) {
    return walksOf(stepOf, std::get<0>(GetParam()), std::get<1>(GetParam()));
  }
  double normal() { return normal_(chance_); }

 private:
  std::seed_seq seed_{1};
  std::mt19937 chance_{seed_};
  std::normal_distribution<double> normal_;
};

INSTANTIATE_TEST_SUITE_P(UnevenTimesAndGaps, Walks, testing::Combine(testing::Bool(), testing::Bool()));

TEST_P(Walks, StraightOnesHaveTheExponentTwoAndNeverTurn) {
  const Migration migration(walks([](double passed, double& heading) {
                              return Point{std::cos(heading), std::sin(heading)} * (0.05 * passed);
                            }),
                            20);
  for (const AtLag& each : migration.squaredDisplacement) EXPECT_NEAR(each.value, std::pow(0.05 * each.lag, 2), 1e-6);
  EXPECT_NEAR(migration.exponent(), 2, 1e-9);
  EXPECT_NEAR(migration.meanTurnDeg, 0, 1e-3);
  EXPECT_TRUE(std::isnan(migration.persistenceTime())) << "it is longer than the movie";
}

TEST_P(Walks, DiffusingOnesHaveTheExponentOneAndNoDirection) {
  constexpr double diffusion = 0.02;
  const Migration migration(walks([&](double passed, double& /*heading*/) {
                              return Point{normal(), normal()} * std::sqrt(2 * diffusion * passed);
                            }),
                            20);
  for (const AtLag& each : migration.squaredDisplacement) EXPECT_NEAR(each.value / (4 * diffusion * each.lag), 1, 0.08);
  EXPECT_NEAR(migration.exponent(), 1, 0.04);
  EXPECT_NEAR(migration.meanTurnDeg, 90, 2);
  EXPECT_NEAR(migration.directionCorrelation.front().value, 0, 0.03);
  EXPECT_TRUE(std::isnan(migration.persistenceTime()));
}

TEST_P(Walks, PersistentOnesGiveBackTheirTime) {
  constexpr double persistence = 400;
  const auto stepOf = [&](double passed, double& heading) {
    constexpr double tick = 10;
    Point way;
    for (int ticks = 0; ticks * tick < passed; ++ticks) {
      heading += normal() * std::sqrt(2 * tick / persistence);
      way = way + Point{std::cos(heading), std::sin(heading)};
    }
    return way;
  };
  EXPECT_NEAR(Migration(walks(stepOf), 20).persistenceTime(), persistence, 0.1 * persistence);
}

TEST_P(Walks, ErrorsOfPlaceAreNoSpeedAndNoDiffusion) {
  const auto blurred = [&](std::vector<Walk> exact) {
    for (Walk& walk : exact)
      for (WalkPoint& point : walk) point.place = point.place + Point{normal(), normal()};
    return exact;
  };
  const auto meanOver = [](const std::vector<Walk>& all, const auto& valueOf) {
    double sum = 0;
    for (const Walk& walk : all) sum += valueOf(walk);
    return sum / static_cast<double>(all.size());
  };
  const auto straight = blurred(
      walksOf([](double /*passed*/, double& heading) { return Point{std::cos(heading), std::sin(heading)} * 3; }));
  EXPECT_NEAR(jitterOf(straight), 4, 0.3);
  EXPECT_NEAR(meanOver(straight, [jitter = jitterOf(straight)](const Walk& walk) { return speedOf(walk, jitter); }),
              0.05, 0.004);
  const auto diffusing = blurred(
      walks([&](double passed, double& /*heading*/) { return Point{normal(), normal()} * std::sqrt(0.04 * passed); }));
  EXPECT_NEAR(Migration(diffusing, 20).exponent(), 1, 0.06);
  EXPECT_NEAR(meanOver(diffusing, [](const Walk& walk) { return diffusionOf(walk); }), 0.02, 0.002);
}

TEST_P(Walks, ATetherIsNoErrorOfPlace) {
  Point stretch;
  const auto pulledBack = [&](double /*passed*/, double& /*heading*/) {
    const Point step = Point{normal(), normal()} - stretch * 0.4;
    stretch = stretch + step;
    return step;
  };
  const Migration migration(walksOf(pulledBack), 20);
  EXPECT_EQ(migration.jitter, 0);
  EXPECT_LT(migration.exponent(), 0.6);
}

TEST(ForwardIndex, IsTheShareOfThePathInADirectionAsTheFrameIsShown) {
  const Walk rightAndUp{{0, 0, {10, 10}}, {1, 1, {13, 10}}, {3, 3, {13, 9}}};
  EXPECT_DOUBLE_EQ(forwardIndexOf(rightAndUp, 0), 0.75);
  EXPECT_NEAR(forwardIndexOf(rightAndUp, 90), 0.25, 1e-12);
  EXPECT_NEAR(forwardIndexOf(rightAndUp, 180), -0.75, 1e-12);
}

}  // namespace
}  // namespace cellreel
