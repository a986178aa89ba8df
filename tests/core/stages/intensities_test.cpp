#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;

/// Sixteen cells whose labels are the movie's last channel, so that only the intensities are in question.
class Intensities : public OnBackend {
 protected:
  static constexpr Size size{200, 200};

  Source filmedWithLabels(const std::vector<Images>& frames) const {
    Images planes;
    for (const Images& channels : frames) {
      planes.insert(planes.end(), channels.begin(), channels.end());
      planes.push_back(labels_);
    }
    std::vector<std::string> names{"a", "b"};
    names.resize(frames.front().size());
    names.emplace_back("labels");
    return filmed(planes, PixelType::U16, names);
  }
  static MovieMeasures measured(const Source& source, const std::string& before = "", const std::string& more = "") {
    const std::string cells = R"({"type": "channel", "channel": "labels"}, {"type": "as_labels"})";
    return tablesOf(source, loadRecipe(fmt::format(R"({{"stages": [{}{}]{}}})", before, cells, more))).front();
  }
  static Image vignette(double loss) {
    return drawn(size, [=](int x, int y) { return 1 - loss * (std::pow(x - 90, 2) + std::pow(y - 110, 2)) / 24000; });
  }

  Chance chance_{3};
  Image labels_ = disksAt(size, chance_.scattered(4, 50), {9});
  Image cells_ = covered(labels_);
};
CELLREEL_ON_BOTH_BACKENDS(Intensities);

TEST_P(Intensities, TheBackgroundFollowsAMediumThatGlowsUnevenly) {
  const Image medium = 900 * vignette(0.5);
  const MovieMeasures tables = measured(filmedWithLabels({{chance_.photograph(medium + 200 * cells_)}}));
  EXPECT_THAT(tables.cells.column("corrected_mean_ch0"), Each(DoubleNear(200, 9)));
}

TEST_P(Intensities, ASheetOfCytoplasmIsNoBackground) {
  const Image sheet = 400 + 60 * chance_.grain(labels_.size(), 5);
  const Image reporter = sheet.mul(1 - cells_) + 800 * cells_;
  const Source source = filmedWithLabels({{chance_.photograph(500 * cells_), chance_.photograph(reporter)}});
  EXPECT_THAT(measured(source).cells.column("corrected_mean_ch1"), Each(DoubleNear(800, 12)));
  const std::string typed = R"({"type": "background", "channel": "b", "level": 310}, )";
  EXPECT_THAT(measured(source, typed).cells.column("corrected_mean_ch1"), Each(DoubleNear(600, 9)));
}

TEST_P(Intensities, HazeBetweenBrightBodiesIsBackground) {
  const Image bodies = openCvGaussian(covered(disksAt(size, Chance(3).scattered(4, 50), {16})), 1);
  const Image reporter = 400 + 30 * chance_.grain(labels_.size(), 5) + 3000 * bodies;
  const Source source = filmedWithLabels({{chance_.photograph(500 * cells_), chance_.photograph(reporter)}});
  EXPECT_THAT(measured(source).cells.column("background_ch1"), Each(DoubleNear(510, 70)));
}

TEST_P(Intensities, AFlatFieldEvensTheTablesOfAllChannels) {
  const TemporaryFolder folder;
  const Image light = vignette(0.6);
  exportMovie(engines().cpu(), {filmed({chance_.photograph(9000 * light)}), {}, folder / "flat.tif"});
  const Source source = filmedWithLabels(
      {{chance_.photograph(light.mul(50 + 1000 * cells_)), chance_.photograph(light.mul(50 + 2000 * cells_))}});
  const std::string stage = Json{{"type", "flat_field"}, {"flat", folder / "flat.tif"}, {"offset", 110}}.dump();
  const std::string labels = R"(, {"type": "channel", "channel": "labels"}, {"type": "as_labels"})";
  const Table cells = tablesOf(source, chain(stage + labels)).front().cells;
  EXPECT_THAT(cells.column("corrected_mean_ch0"), Each(within(0.02, 1000 * cv::mean(light)[0])));
  EXPECT_THAT(cells.column("corrected_mean_ch1"), Each(within(0.02, 2000 * cv::mean(light)[0])));
  EXPECT_LT(std::ranges::min(cells.column("mean_ch0")), 0.85 * std::ranges::max(cells.column("mean_ch0")));

  exportMovie(engines().cpu(), {filmed({Image(9, 7, 500.0)}), {}, folder / "small.tif"});
  const std::string misfit = Json{{"type", "flat_field"}, {"flat", folder / "small.tif"}}.dump();
  EXPECT_THAT(failureOf([&] { process(engine(), source, chain(misfit)); }), HasSubstr("has 7 × 9 pixels"));
}

TEST_P(Intensities, BleachingIsUndoneInTheTablesOfASparseDimField) {
  std::vector<Images> frames(10);
  for (int frame = 0; frame < 10; ++frame) frames[frame] = {chance_.photograph(60 * std::exp(-0.1 * frame) * cells_)};
  const MovieMeasures tables = measured(filmedWithLabels(frames), R"({"type": "correct_bleaching"}, )");
  const std::vector<double> means = tables.cells.column("corrected_mean_ch0");
  EXPECT_THAT(meanOf(std::vector(means.end() - 16, means.end())), within(0.05, 60));
}

TEST_P(Intensities, ARecipeMeasuresAnyGreyStage) {
  const Source source = filmedWithLabels({{Image(100 + 500 * cells_), Image(100 + 200 * cells_)}});
  const std::string ratio = R"({"type": "channel", "id": "under", "channel": "b"}, {"type": "channel", "channel": "a"},
      {"type": "combine", "id": "fret", "operation": "divide", "with": "under"}, )";
  EXPECT_THAT(measured(source, ratio, R"(, "intensities": ["fret"])").cells.column("mean_fret"),
              Each(DoubleNear(2, 1e-5)));
}

TEST_P(Intensities, HeldOutlinesHaveCellsThatLightUpOnlyOnce) {
  Images frames(20);
  for (int frame = 0; frame < 20; ++frame) frames[frame] = chance_.photograph(Image(labels_ == frame + 1));
  const Recipe recipe = chain(R"({"type": "hold"}, {"type": "threshold"},
      {"type": "label"}, {"type": "traces"})");
  const MovieMeasures tables = tablesOf(filmed(frames), recipe).front();
  EXPECT_THAT(tables.frames.column("count"), Each(16));
  const std::vector<double> means = tables.cells.column("corrected_mean_ch0");
  EXPECT_EQ(std::ranges::count_if(means, [](double mean) { return mean > 200; }), 16);
  EXPECT_EQ(std::ranges::count_if(means, [](double mean) { return std::abs(mean) < 2; }), 19 * 16);
}

}  // namespace
}  // namespace cellreel::test
