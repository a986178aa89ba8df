#include "tests/support/volumes.hpp"
#include "gpu/gpu_backend.hpp"

#include <numbers>

#include "core/compute/cpu/cpu_backend.hpp"
#include "core/engine/recipe/recipe_file.hpp"

// `tests/python/test_volumes.py` compares the CPU's results with those of SciPy and scikit-image.

namespace cellreel::test {
namespace {

class Volumes : public OnBackend {
 protected:
  static constexpr Size size{61, 47, 19, 2};

  static Frame threeBalls(Point shift = {}) {
    return ballsIn(size,
                   {{Point{16, 16, 14} + shift, 8}, {Point{30, 17, 18} + shift, 8}, {Point{44, 32, 22} + shift, 7}});
  }
  static double valueIn(const Table& table, std::size_t row, const std::string& column) {
    return table.at(row, table.indexOf(column));
  }
  static Table cellsOf(const Frame& volume, const Recipe& recipe) {
    return tablesOf(sourceOf({volume}), recipe).front().cells;
  }
  static Recipe touchingBalls() { return chain(R"({"type": "threshold"}, {"type": "watershed"})"); }
};
CELLREEL_ON_BOTH_BACKENDS(Volumes);

TEST_P(Volumes, AFilterWithoutAFormForVolumesWorksOnEachSlice) {
  const Frame volume = threeBalls();
  for (const char* stage : {R"({"type": "local_equalize", "radius": 5})", R"({"type": "median", "across": "slices"})",
                            R"({"type": "nlm", "h": 30, "sigma": 5, "search_radius": 3})"}) {
    const Frame result = apply(stage, volume);
    for (const int z : {0, 7, 18}) EXPECT_TRUE(matches(result.slice(z), apply(stage, volume.slice(z)))) << stage;
  }
}

TEST_P(Volumes, AStageThatCannotTakeThemSaysSo) {
  EXPECT_THAT(failureOf([] { apply(R"({"type": "flow"})", Frames{threeBalls(), threeBalls()}); }),
              testing::HasSubstr("cannot take volumes"));
}

TEST_P(Volumes, BallsAndEllipsoidsHaveTheirVolumeAndSurface) {
  for (const float zStep : {1.F, 2.F, 3.5F, 5.F})
    for (const Point axes : {Point{20, 20, 20}, {28, 15, 21}, {16, 18, 30}}) {
      const Frame mask = makeVolume({64, 48, static_cast<int>(72 / zStep), zStep}, PixelType::U16, [&](Point place) {
        const Point way = place - Point{31.3, 23.6, 33.8};
        return Point{way.x / axes.x, way.y / axes.y, way.z / axes.z}.length() <= 1 ? 1 : 0;
      });
      const Table cells = cellsOf(mask, chain(R"({"type": "as_labels"})"));
      // Thomsen's formula is right to about 1%.
      constexpr double power = 1.6075;
      const double mean =
          (std::pow(axes.x * axes.y, power) + std::pow(axes.x * axes.z, power) + std::pow(axes.y * axes.z, power)) / 3;
      EXPECT_NEAR(valueIn(cells, 0, "volume_px3") / (4 * std::numbers::pi / 3 * axes.x * axes.y * axes.z), 1, 0.02)
          << zStep;
      EXPECT_NEAR(valueIn(cells, 0, "surface_px2") / (4 * std::numbers::pi * std::pow(mean, 1 / power)), 1, 0.05)
          << zStep;
      EXPECT_NEAR(valueIn(cells, 0, "z_px"), 33.8, 0.4) << zStep;
      EXPECT_NEAR(valueIn(cells, 0, "major_axis_px") / std::max({axes.x, axes.y, axes.z}), 2, 0.08) << zStep;
    }
}

TEST_P(Volumes, TheNetworkPartsCellsThatLieAboveEachOther) {
  const Frame volume = ballsIn({48, 48, 24, 2}, {{{16, 18, 14}, 9}, {{17, 19, 32}, 9}, {{35, 32, 24}, 9}});
  const Table cells = cellsOf(volume, loadRecipe("cells-3d"));
  ASSERT_EQ(cells.rowCount(), 3);
  for (std::size_t row = 0; const double z : {14, 24, 32}) {
    EXPECT_NEAR(valueIn(cells, row, "z_px"), z, 1);
    EXPECT_NEAR(std::cbrt(valueIn(cells, row++, "volume_px3") * 3 / 4 / std::numbers::pi), 9, 1);
  }
}

TEST_P(Volumes, DriftIsUndoneAlongAllAxes) {
  const Frames held =
      apply(R"({"type": "register"})", Frames{threeBalls(), threeBalls({2, -1, 2}), threeBalls({3, -3, 5})});
  const Table first = cellsOf(held.front(), touchingBalls());
  const Table last = cellsOf(held.back(), touchingBalls());
  ASSERT_EQ(last.rowCount(), 3);
  for (const char* axis : {"x_px", "y_px", "z_px"})
    EXPECT_NEAR(valueIn(last, 2, axis), valueIn(first, 2, axis), 0.4) << axis;
}

TEST_P(Volumes, CellsAreCorrectedInAnySection) {
  const auto after = [](const Edit& edit) {
    Recipe recipe = touchingBalls();
    recipe.markup.edits = {edit};
    return cellsOf(threeBalls(), recipe);
  };
  EXPECT_EQ(after({EditKind::Delete, 0, {{44, 32, 11}}}).rowCount(), 2);
  EXPECT_EQ(after({EditKind::Delete, 0, {{44, 32, 2}}}).rowCount(), 3);
  EXPECT_EQ(after({EditKind::Merge, 0, {{16, 16, 7}, {30, 17, 9}}}).rowCount(), 2);
  const Table split = after({EditKind::Split, 0, {{34, 32, 11.5}, {54, 32, 11.5}}, 0, 0, Axis::Y});
  ASSERT_EQ(split.rowCount(), 4);
  EXPECT_NEAR(std::abs(valueIn(split, 3, "z_px") - valueIn(split, 2, "z_px")), 5.3, 0.5);
  const Table added =
      after({EditKind::Outline, 0, {{10, 32, 10}, {10, 42, 10}, {10, 42, 15}, {10, 32, 15}}, 0, 5, Axis::X});
  ASSERT_EQ(added.rowCount(), 4);
  EXPECT_NEAR(valueIn(added, 3, "x_px"), 10, 0.1);
  EXPECT_NEAR(valueIn(added, 3, "z_px"), 25, 1);
}

TEST(VolumeAgreement, TheGpuGivesWhatTheCpuDoes) {
  CELLREEL_NEED_GPU();
  const std::string mask = R"({"type": "threshold"}, )";
  const std::string labels = mask + R"({"type": "watershed"}, )";
  for (const Size size : {Size{61, 47, 19, 2}, Size{133, 35, 40, 0.8F}, Size{33, 70, 2, 5}})
    for (const std::string& stages : std::vector<std::string>{
             R"({"type": "gaussian", "sigma": 3})", R"({"type": "median"})", R"({"type": "median", "radius": 3})",
             R"({"type": "erode", "radius": 4})", R"({"type": "subtract_background", "radius": 5, "shape": "square"})",
             R"({"type": "reconstruct", "h": 200})", R"({"type": "spots", "sigma": 2})",
             mask + R"({"type": "distance"})", mask + R"({"type": "fill_holes"})",
             R"({"type": "threshold", "method": "manual", "value": 122}, {"type": "label"})",
             labels + R"({"type": "grow_cells"})",
             labels + R"({"type": "propagate", "input": "source", "seeds": "watershed"})"}) {
      const Source source = sourceOf({ballsIn(size, {{{16, 16, 4}, 8}, {{29, 17, 8}, 8}, {{20, 30, 22}, 3}})});
      const Frame onCpu = process(engines().cpu(), source, chain(stages)).front();
      EXPECT_TRUE(matches(process(engines().requireGpu(), source, chain(stages)).front(), onCpu,
                          onCpu.type() == PixelType::F32 ? 0.01 : 0))
          << stages;
    }
}

TEST_P(Volumes, BlocksLeaveNoSeams) {
  const Size large{96, 96, 160, 1.5};
  const Source source = sourceOf(randomFrames(3, large, PixelType::U16, 4000));
  const Recipe recipe = chain(
      R"({"type": "gaussian"}, {"type": "median_xyt"}, {"type": "weighted"}, {"type": "open", "radius": 2}, {"type": "threshold"})");
  constexpr std::size_t budget = std::size_t{24} << 20U;
  Engine small(GetParam() == BackendKind::Cpu ? makeCpuBackend(2) : probeGpu().backend,
               std::make_shared<Cache>(Memory::Host, budget), budget);
  Lane lane(engine());
  const Plan plan = bindRecipe(lane, source, recipe);
  ASSERT_GT(plan.workingSetBytes({plan.output()}), budget);
  EXPECT_TRUE(matches(process(small, source, recipe), process(engine(), source, recipe)));
}

}  // namespace
}  // namespace cellreel::test
