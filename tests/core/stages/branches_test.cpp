#include <queue>
#include <random>

#include "core/base/statistics.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/memory_movie.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/measuring/score.hpp"
#include "core/results/movie_measures.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

class Branches : public OnBackend {
 protected:
  static Source channelsOf(Frames frames, std::vector<std::string> names) {
    return Source(std::make_shared<MemoryMovie>(std::move(frames), 0, std::move(names)));
  }
  static Frame resultOf(const Source& source, const std::string& stages) {
    return process(engine(), source, chain(stages)).front();
  }
};
CELLREEL_ON_BOTH_BACKENDS(Branches);

TEST_P(Branches, AChannelIsChosenByNumberOrName) {
  const Frames planes = randomFrames(3, {20, 10}, PixelType::U16);
  const Source source = channelsOf(planes, {"DAPI", "GFP", "Cy5"});
  EXPECT_TRUE(matches(resultOf(source, R"({"type": "channel", "channel": 1})"), planes[1]));
  EXPECT_TRUE(matches(resultOf(source, R"({"type": "median"}, {"type": "channel", "channel": " gfp"})"), planes[1]));
  EXPECT_TRUE(matches(resultOf(source, R"({"type": "channel", "channel": "last"})"), planes[2]));
  EXPECT_THAT(failureOf([&] { resultOf(source, R"({"type": "channel", "id": "red", "channel": "RFP"})"); }),
              testing::AllOf(HasSubstr("Stage 'red'"), HasSubstr("DAPI, GFP, Cy5")));
  EXPECT_THAT(failureOf([&] { resultOf(source, R"({"type": "channel", "channel": 3})"); }), HasSubstr("no channel 3"));
}

TEST_P(Branches, CombineDoesArithmeticOnGreyAndLogicOnObjects) {
  const Frames planes = randomFrames(2, {33, 17}, PixelType::U16, 4);
  const auto expect = [&](const std::string& operation, const std::string& toObjects, double (*rule)(double, double)) {
    const Frame result = resultOf(channelsOf(planes, {"a", "b"}), fmt::format(R"(
        {{"type": "channel", "channel": 1}}, {{"type": "{0}", "id": "b"}}, {{"type": "channel"}}, {{"type": "{0}"}},
        {{"type": "combine", "with": "b", "operation": "{1}"}})",
                                                                              toObjects, operation));
    EXPECT_TRUE(matches(
        result, [&](int x, int y) { return rule(planes[0].floats()(x, y), planes[1].floats()(x, y)); }, 1e-6))
        << operation;
  };
  expect("add", "cell_size", [](double a, double b) { return a + b; });
  expect("subtract", "cell_size", [](double a, double b) { return a - b; });
  expect("multiply", "cell_size", [](double a, double b) { return a * b; });
  expect("divide", "cell_size", [](double a, double b) { return b == 0 ? 0 : a / b; });
  expect("min", "cell_size", [](double a, double b) { return std::min(a, b); });
  expect("max", "cell_size", [](double a, double b) { return std::max(a, b); });
  expect("and", "as_labels", [](double a, double b) { return b > 0 ? a : 0; });
  expect("or", "as_labels", [](double a, double b) { return a > 0 ? a : b; });
  expect("without", "as_labels", [](double a, double b) { return b > 0 ? 0 : a; });
}

/// Dijkstra's, from the pixels whose level is 0.
std::vector<u32> cheapestPaths(const Frame& start, const Frame& costs) {
  std::vector<u32> levels(start.size().pixels(), op::Flood::dry);
  std::priority_queue<std::pair<u64, int>, std::vector<std::pair<u64, int>>, std::greater<>> waiting;
  for (int pixel = 0; pixel < std::ssize(levels); ++pixel)
    if (start.values<u32>()[pixel] == 0) waiting.emplace(0, pixel);
  while (!waiting.empty()) {
    const auto [level, pixel] = waiting.top();
    waiting.pop();
    if (level >= levels[pixel]) continue;
    levels[pixel] = level;
    for (int tap = 0; tap < 9; ++tap) {
      const int x = pixel % start.width() + tap % 3 - 1;
      const int y = pixel / start.width() + tap / 3 - 1;
      if (!start.size().contains(x, y)) continue;
      waiting.emplace(level + u64{costs.view<u32>()(x, y)} * (tap % 2 == 0 ? 45 : 32) / 32, y * start.width() + x);
    }
  }
  return levels;
}

TEST_P(Branches, TravelFindsTheCheapestPaths) {
  for (const Size size : awkwardSizes()) {
    const Frame dice = randomFrame(size, PixelType::U16, 1, 1000);
    const Frame costs = makeFrame(size, PixelType::U32, [&](int x, int y) {
      return dice.floats()(x, y) > 750 ? op::Flood::dry : 32 * (1 + static_cast<u32>(dice.floats()(x, y)) % 20);
    });
    const Frame levels = makeFrame(
        size, PixelType::U32, [&](int x, int y) { return dice.floats()(x, y) < 1 || x + y == 0 ? 0 : op::Flood::dry; });
    const std::vector<u32> expected = cheapestPaths(levels, costs);
    const auto worker = engine().backend().makeWorker(Priority::Interactive);
    const Frame found = worker->download(worker->run(op::Travel{worker->upload(levels), worker->upload(costs)}));
    EXPECT_TRUE(std::ranges::equal(found.values<u32>(), expected));
  }
}

TEST_P(Branches, PropagatedCellsMeetAtTheEdgeAndKeepTheirSeedsNumbers) {
  const Size size{80, 30};
  const Frame seeds =
      makeFrame(size, PixelType::U16, [](int x, int y) { return y != 15 ? 0 : (x == 10) * 7 + (x == 60) * 3; });
  // The border lies 10 px from the middle between the seeds, and the last columns are bare.
  const Frame body =
      makeFrame(size, PixelType::U16, [](int x, int /*y*/) { return x >= 70 ? 0 : (x == 45 ? 300 : 1000); });
  const std::string stages = R"({"type": "as_labels", "id": "nuclei"}, {"type": "channel", "id": "body", "channel": 1},
      {"type": "threshold", "method": "manual", "value": 100},
      {"type": "propagate", "input": "body", "seeds": "nuclei", "within": "threshold", "edges": )";
  const Source source = channelsOf({seeds, body}, {"a", "b"});
  for (const auto& [edges, border] : {std::pair{"30}", 45}, {"0}", 35}}) {
    const Frame cells = resultOf(source, stages + edges);
    for (int x = 0; x < size.width; ++x)
      if (std::abs(x - border) > 2) {
        EXPECT_EQ(cells.floats()(x, 12), x >= 70 ? 0 : (x < border ? 7 : 3)) << x << " " << edges;
      }
  }
}

TEST_P(Branches, SpotsAllowForNoiseThatGrowsWithBrightness) {
  // The dim spot is smaller than the noise on the bright side would let pass.
  const std::vector<std::pair<Point, double>> truth{{{40.3, 50.8}, 90}, {{220.5, 120.25}, 1500}};
  std::mt19937 random(5);
  const Frame frame = makeFrame({300, 200}, PixelType::F32, [&](int x, int y) {
    double light = 4000 / (1 + std::exp(150.0 - x));
    for (const auto& [centre, height] : truth)
      light += height * std::exp(-std::pow((Point{1.0 * x, 1.0 * y} - centre).length() / 1.5, 2) / 2);
    return 100 + light + std::sqrt(25 + 3 * light) * std::normal_distribution<>()(random);
  });
  const Table spots = tablesOf(sourceOf({frame}), chain(R"({"type": "spots", "contrast": 0})")).front().cells;
  ASSERT_EQ(spots.rowCount(), 2);
  for (std::size_t row = 0; row < 2; ++row)
    EXPECT_LT((Point{spots.column("x_px")[row], spots.column("y_px")[row]} - truth[row].first).length(), 0.25);
  EXPECT_EQ(tablesOf(sourceOf({frame}), chain(R"({"type": "spots", "sigma": 1.5, "threshold": 800})"))
                .front()
                .cells.rowCount(),
            1);
}

TEST_P(Branches, TinyAndBlankFramesGiveNoSpotsOrCells) {
  for (const Size size : awkwardSizes())
    for (const char* name : {"foci", "nuclei-and-cells"})
      for (const MovieMeasures& stage :
           tablesOf(sourceOf({makeFrame(size, PixelType::U16, [](int, int) { return 9; })}), loadRecipe(name)))
        EXPECT_EQ(stage.cells.rowCount(), 0) << name;
}

/// The three-channel demo, registered, with the nuclei, cells and foci of the built-in recipes, and tracked last.
Recipe wholeAssay() {
  Recipe recipe = loadRecipe("nuclei-and-cells");
  recipe.stages.insert(recipe.stages.begin() + 1, recipe.makeStage("register"));
  const Recipe foci = loadRecipe("foci");
  recipe.stages.insert(recipe.stages.end(), foci.stages.end() - 2, foci.stages.end());
  recipe.stages.push_back(recipe.makeStage("track"));
  recipe.apply("track.input=cells");
  recipe.measure.emplace_back("foci");
  return recipe;
}

TEST_P(Branches, TheDemosDriftingCellsAndFociAreFoundAndShareTheirNumbers) {
  const auto demo = makeDemo("demo:foci", {512, 448});
  const Source source(demo);
  const Recipe recipe = wholeAssay();
  const std::vector<MovieMeasures> tables = tablesOf(source, recipe);
  const MovieMeasures& nuclei = tables[1];

  // Registration brings every frame to the first, so that frame's truth holds for all.
  const Frame trueCells = demo->trueLabels(0, 1);
  Score score;
  for (const Frame& cells : process(engine(), source, recipe)) score.add(cells, trueCells);
  EXPECT_GE(score.f1(), 0.98);

  std::map<float, std::set<float>> trueFoci;
  const Frame foci = demo->trueLabels(0, 2);
  for (std::size_t pixel = 0; pixel < foci.size().pixels(); ++pixel)
    if (foci.values<u32>()[pixel] != 0) trueFoci[trueCells.values<u32>()[pixel]].insert(foci.values<u32>()[pixel]);
  double exact = 0;
  const std::vector<double> counts = nuclei.cells.column("foci_count");
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const Point centre = nuclei.centreIn(row);
    exact += counts[row] == static_cast<double>(trueFoci[trueCells.floats()(centre.x, centre.y)].size()) ? 1 : 0;
  }
  EXPECT_GE(exact / counts.size(), 0.95);

  EXPECT_EQ(tables[0].cells.column("label"), nuclei.cells.column("label"));
  EXPECT_EQ(tables[2].cells.column("label"), nuclei.cells.column("label"));
  EXPECT_EQ(tables[0].tracks.rowCount(), nuclei.firstRows[1]);
  const MovieMeasures& spots = tables[3];
  for (std::size_t row = 0; row < spots.cells.rowCount(); ++row) {
    const auto parent = nuclei.rowOf(spots.cells.at(row, 0), spots.cells.at(row, spots.cells.indexOf("parent")));
    ASSERT_TRUE(parent);
    EXPECT_LT((nuclei.centreIn(*parent) - spots.centreIn(row)).length(), 14);
  }
}

TEST_P(Branches, RealDataShowsMoreOfTheSignalInTreatedNuclei) {
  CELLREEL_NEED_DATA();
  const auto ratioOf = [](const char* name) {
    const auto tables = tablesOf(Source(openMovie((dataFolder() / "channels/translocation" / name).string())),
                                 loadRecipe("nuclei-and-cells"));
    return median(tables[1].cells.column("corrected_mean_ch1")) / median(tables[2].cells.column("corrected_mean_ch1"));
  };
  EXPECT_GT(ratioOf("A01.tif"), 1.4 * ratioOf("A12.tif"));
}

TEST_P(Branches, AMaskIsFilteredAtARegionsEdgeAsAtTheFrames) {
  const Frame frame = randomFrame({60, 50}, PixelType::U16, 3, 100);
  const Frame part = makeFrame({30, 25}, PixelType::U16, [&](int x, int y) { return frame.floats()(x + 10, y + 15); });
  for (const char* type : {"erode", "dilate", "median"}) {
    Recipe recipe =
        chain(fmt::format(R"({{"type": "threshold", "method": "manual", "value": {}}}, {{"type": "{}", "radius": 2}})",
                          type[0] == 'e' ? 5 : 50, type));
    const Frame cropped = process(engine(), sourceOf({part}), recipe).front();
    recipe.markup.regions = {{true, {{10, 15}, {39, 15}, {39, 39}, {10, 39}}}};
    const Frame within = process(engine(), sourceOf({frame}), recipe).front();
    EXPECT_TRUE(matches(within, [&](int x, int y) {
      return part.size().contains(x - 10, y - 15) ? cropped.floats()(x - 10, y - 15) : 0;
    })) << type;
  }
}

TEST_P(Branches, FurtherMeasuresAreThoseOfPlainSums) {
  const Size size{90, 64};
  // Two touching blocks, of an even and an odd area, and an L that fills three quarters of its box.
  const Frame labels = makeFrame(size, PixelType::F32, [](int x, int y) {
    if (y < 41) return x < 40 ? 5 : (x < 81) * 9;
    return y >= 44 && x < 20 && (x < 10 || y >= 54) ? 12 : 0;
  });
  const Frame values = randomFrame(size, PixelType::F32, 2, 300);
  const Frame opposite =
      makeFrame(size, PixelType::F32, [&](int x, int y) { return 1000 - 2 * values.floats()(x, y); });
  const Table cells =
      tablesOf(channelsOf({labels, values, opposite}, {"a", "b", "c"}), chain(R"({"type": "as_labels"})"))
          .front()
          .cells;
  EXPECT_THAT(cells.column("neighbours"), testing::ElementsAre(1, 1, 0));
  EXPECT_THAT(cells.column("solidity"), testing::ElementsAre(1, 1, testing::DoubleNear(300.0 / 350, 0.015)));
  EXPECT_THAT(cells.column("orientation_deg"), testing::ElementsAre(90, 0, testing::DoubleNear(-45, 1e-6)));
  EXPECT_THAT(cells.column("pearson_ch1_ch2"), testing::Each(testing::DoubleNear(-1, 1e-6)));
  for (std::size_t row = 0; row < 3; ++row) {
    std::vector<double> own;
    for (std::size_t pixel = 0; pixel < size.pixels(); ++pixel)
      if (labels.values<float>()[pixel] == cells.column("label")[row]) own.push_back(values.values<float>()[pixel]);
    EXPECT_NEAR(cells.column("median_ch1")[row], median(own), 1e-5);
    const double mean = meanOfFinite(own);
    for (double& value : own) value = std::pow(value - mean, 2);
    EXPECT_NEAR(cells.column("sd_ch1")[row], std::sqrt(meanOfFinite(own)), 1e-6);
  }
}

}  // namespace
}  // namespace cellreel::test
