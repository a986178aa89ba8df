#include "core/methods/learning/diameter.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

/// `find_cells` chooses its scale by itself, and says when it cannot be trusted.
class CellScale : public testing::Test {
 protected:
  Image nucleiAt(Size size, const Places& places, const std::vector<double>& radii) {
    return chance_.glow(disksAt(size, places, radii), 2 * radii.back());
  }
  static Analysed cellsIn(const Images& movie) { return {movie, "cells"}; }

  Chance chance_{5};
};

TEST_F(CellScale, AColonyIsNotOneCell) {
  Places places;
  for (const Point middle : Places{{80, 70}, {240, 90}, {150, 230}})
    for (const Point place : chance_.scattered(9, 11))
      if (const Point way = place - Point{49.5, 49.5}; way.length() < 42) places.push_back(middle + way);
  const Analysed found = cellsIn({chance_.photograph(nucleiAt({320, 310}, places, {4.4}))});
  EXPECT_THAT(found.ofFrames("count").at(0), within(0.15, static_cast<double>(places.size())));
}

TEST_F(CellScale, AStitchedTileIsNoCell) {
  const Image shading = drawn(
      {480, 480}, [](int x, int y) { return 400 - 0.012 * (std::pow(x % 240 - 120, 2) + std::pow(y % 240 - 120, 2)); });
  const Analysed found = cellsIn({chance_.photograph(shading + nucleiAt({480, 480}, chance_.scattered(5, 96), {9}))});
  EXPECT_THAT(found.ofFrames("count"), testing::ElementsAre(25));
  EXPECT_THAT(found.notices, testing::IsEmpty());
}

TEST_F(CellScale, SmallCellsAreFoundBetweenLargeOnes) {
  const Places large{{90, 100}, {290, 90}, {100, 300}, {300, 290}};
  Places small = chance_.scattered(8, 48);
  std::erase_if(small, [&](Point place) {
    return std::ranges::any_of(large, [&](Point other) { return (place - other).length() < 50; });
  });
  const Image light = nucleiAt({384, 384}, large, {34}) + nucleiAt({384, 384}, small, {7});
  EXPECT_THAT(cellsIn({chance_.photograph(light)}).ofFrames("count"),
              testing::ElementsAre(large.size() + small.size()));
}

TEST_F(CellScale, CellsMayGrowSixfoldInWidth) {
  const Places places = chance_.scattered(3, 110);
  Images movie;
  for (int frame = 0; frame < 7; ++frame)
    movie.push_back(chance_.photograph(nucleiAt({330, 330}, places, {5 * std::pow(6, frame / 6.0)})));
  const Analysed found = cellsIn(movie);
  EXPECT_THAT(found.ofFrames("count"), testing::Each(9));
  EXPECT_THAT(found.series.columns.back().name, testing::HasSubstr("diameter_px"));
}

TEST_F(CellScale, ASuddenChangeOfSizeIsNoGrowth) {
  EXPECT_THAT(changingDiameters({{0, 30}, {2, 31}, {4, 6}, {6, 6}}, 8), testing::IsEmpty());
  EXPECT_THAT(changingDiameters({{1, 10}, {3, 20}, {4, 30}}, 6), testing::ElementsAre(10, 10, 15, 20, 30, 30));
}

TEST_F(CellScale, CellsThatCannotBeToldApartDrawAWarningAndClearOnesDoNot) {
  const auto isUnsure = testing::Contains(testing::HasSubstr("teach it"));
  Recipe recipe = loadRecipe("cells");
  recipe.apply("find_cells.diameter=24");
  const Image grain = chance_.grain({300, 300}, 3);
  const Image maze = drawn({300, 300}, [&](int x, int y) { return 1000 + 200 * std::tanh(2 * grain(y, x)); });
  EXPECT_THAT(Analysed(filmed({maze}), recipe).notices, isUnsure);
  const Image clear = chance_.photograph(nucleiAt({300, 300}, chance_.scattered(5, 60), {12}));
  EXPECT_THAT(Analysed(filmed({clear}), recipe).notices, testing::IsEmpty());
}

}  // namespace

}  // namespace cellreel::test
