#include "core/engine/recipe/recipe_file.hpp"
#include "core/methods/texture.hpp"
#include "core/results/movie_measures.hpp"
#include "tests/support/flawed_movie.hpp"

namespace cellreel::test {
namespace {

class FieldOfAMovie : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(FieldOfAMovie);

TEST_P(FieldOfAMovie, StagesSeeNoSpecksAndNoBorder) {
  const Source source = flawedMovie();
  const Frame raw = source.read(0);
  const Frame seen = process(engine(), source, chain(R"({"type": "median", "radius": 0})")).front();
  const auto expected = [&](int x, int y) -> double {
    // The first column of the specimen goes with the border, so the mirror stands in the second.
    const float value = raw.floats()(x < 41 ? 82 - x : x, y);
    return value < 30000 ? value : clamped(seen.floats()(x, y), 100.F, 520.F);
  };
  EXPECT_TRUE(matches(seen, expected));
}

TEST_P(FieldOfAMovie, OnlyTheSpecimenIsMeasuredAlsoAfterRegistration) {
  for (const bool registers : {false, true}) {
    Recipe recipe = loadRecipe("nuclei");
    if (registers) recipe.stages.insert(recipe.stages.begin(), recipe.makeStage("register"));
    Lane lane(engine());
    const Table frames = measureMovie(lane, bindRecipe(lane, flawedMovie(), recipe)).front().frames;
    EXPECT_THAT(frames.column("count"), testing::ElementsAre(20, 20, 20, 20, 20, 0, 20, 20));
    EXPECT_NEAR(frames.column("background_ch0").front(), 110, 2);
  }
}

TEST_P(FieldOfAMovie, TilesOfALargeFrameGiveItsNoiseWhateverItsLight) {
  const Frame noise = randomFrame({900, 800}, PixelType::U16, 1, 35);
  const Frame frame =
      makeFrame(noise.size(), PixelType::U16, [&](int x, int y) { return noise.floats()(x, y) + 3 * x; });
  Lane lane(engine());
  const TextureLevels levels(lane.worker(), lane.worker().upload(frame), 1);
  EXPECT_NEAR(levels.noise(false), 35 / std::sqrt(12), 1);
  EXPECT_LT(levels.strongest(2), 2.5 * levels.noise(false));
}

}  // namespace
}  // namespace cellreel::test
