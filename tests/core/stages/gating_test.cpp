#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/jobs/session/recipe_edits.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class Gates : public OnBackend {
 protected:
  static Source foci() { return Source(makeDemo("demo:foci", {320, 256})); }
  static Recipe twoFramesOf(Recipe recipe) {
    for (int frame = 2; frame < foci().frameCount(); ++frame) recipe.markup.badFrames.insert(frame);
    return recipe;
  }
  static std::vector<double> where(const std::vector<double>& values, const std::vector<bool>& chosen) {
    std::vector<double> kept;
    for (std::size_t row = 0; row < values.size(); ++row)
      if (chosen[row]) kept.push_back(values[row]);
    return kept;
  }
};
CELLREEL_ON_BOTH_BACKENDS(Gates);

TEST_P(Gates, AGateKeepsTheRowsThatThePlotMarksWithTheirValuesAndSpots) {
  Recipe recipe = twoFramesOf(withoutTheNetwork("foci"));
  const MovieMeasures before = tablesOf(foci(), recipe).front();
  const std::vector<double> brightness = before.cells.column("corrected_mean_ch0");
  const Gate gate{{"corrected_mean_ch0", 650}, {"foci_count", -HUGE_VAL, 5}};
  const std::vector<bool> inside = gate.select(brightness, before.cells.column("foci_count"));
  ASSERT_THAT(std::ranges::count(inside, true), testing::AllOf(testing::Gt(2), testing::Lt(std::ssize(inside) - 2)));

  addGate(recipe, "nuclei", gate, true);
  const std::vector<MovieMeasures> after = tablesOf(foci(), twoFramesOf(recipeFromJson(toJson(recipe))));
  for (const char* column : {"label", "corrected_mean_ch0", "foci_count"})
    EXPECT_EQ(after[0].cells.column(column), where(before.cells.column(column), inside)) << column;
  const std::vector<double> counts = after[0].cells.column("foci_count");
  EXPECT_EQ(after[1].cells.rowCount(), std::accumulate(counts.begin(), counts.end(), 0.0));
  EXPECT_EQ(after[0].frames.column("confluence_percent")[0], before.frames.column("confluence_percent")[0]);
}

TEST_P(Gates, ThePartsOfADroppedCellGoWithIt) {
  Recipe recipe = twoFramesOf(withoutTheNetwork("nuclei-and-cells"));
  const std::size_t all = tablesOf(foci(), recipe).front().cells.rowCount();
  addGate(recipe, "nuclei", {{"x_px", 160}, {}}, false);
  const std::vector<MovieMeasures> parts = tablesOf(foci(), recipe);
  EXPECT_LT(parts.front().cells.rowCount(), all);
  for (const MovieMeasures& part : parts)
    EXPECT_EQ(part.cells.column("label"), parts.front().cells.column("label")) << part.id;
}

TEST_P(Gates, MasksAreNumberedFirstAndTracksColumnsServe) {
  Frames frames;
  for (int frame = 0; frame < 4; ++frame)
    frames.push_back(makeFrame({64, 20}, PixelType::U16, [=](int x, int y) {
      return y > 5 && y < 14 && (std::abs(x - 10 - 2 * frame) < 5 || std::abs(x - 50) < 3) ? 900 : 100;
    }));
  const std::string cut = R"({"type": "threshold", "method": "manual", "value": 500})";
  Recipe masks = chain(cut);
  addGate(masks, "threshold", {{"area_px2", 50}, {}}, true);
  EXPECT_THAT(tablesOf(sourceOf(frames), masks).front().cells.column("area_px2"), testing::ElementsAre(72, 72, 72, 72));

  Recipe tracks = chain(cut + R"(, {"type": "label"}, {"type": "track"})");
  addGate(tracks, "track", {{"speed_px_per_frame", 1}, {}}, false);
  const MovieMeasures resting = tablesOf(sourceOf(frames), tracks).front();
  EXPECT_THAT(resting.cells.column("x_px"), testing::ElementsAre(50, 50, 50, 50));
  EXPECT_EQ(resting.tracks.rowCount(), 1);

  tracks.apply("gate.x=sped");
  EXPECT_THAT(failureOf([&] { tablesOf(sourceOf(frames), tracks); }),
              testing::AllOf(testing::HasSubstr("no column 'sped'"), testing::HasSubstr("speed_px_per_frame")));
}

TEST(Gate, APolygonMayBeDentedAndBlanksLieOutside) {
  const Gate gate{{"a"}, {"b"}, parsePolygon("0 0 / 10 0 / 10 10 / 5 2 / 0, 10").value()};
  EXPECT_THAT(gate.select({5, 5, 1, 11, NAN}, {1, 5, 5, 1, 1}), testing::ElementsAre(true, false, true, false, false));
  EXPECT_FALSE(parsePolygon("0 0 / 1 1"));
  EXPECT_FALSE(parsePolygon("0,5 0 / 1 1 / 2 0"));
}

}  // namespace
}  // namespace cellreel::test
