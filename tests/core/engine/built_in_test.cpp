#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/measuring/score.hpp"
#include "tests/support/opencv.hpp"
#include "tests/support/plain.hpp"

namespace cellreel::test {
namespace {

class BuiltInRecipes : public OnBackend {
 protected:
  static Frame segment(const std::string& recipe, const Frame& frame) {
    return process(engine(), sourceOf({frame}), loadRecipe(recipe)).front();
  }

  static Frame realFrame(const std::string& path) {
    return Source(openMovie((dataFolder() / "movies" / path).string())).read(0);
  }

  static double f1OverStills(const std::string& set, const std::string& recipe) {
    Score score;
    for (const auto& entry : std::filesystem::directory_iterator(dataFolder() / "movies" / set / "images")) {
      const std::string name = entry.path().filename().string();
      score.add(segment(recipe, realFrame((Path(set) / "images" / name).string())),
                realFrame((Path(set) / "labels" / name).string()));
    }
    return score.f1();
  }
};
CELLREEL_ON_BOTH_BACKENDS(BuiltInRecipes);

Frame resized(const Frame& frame, double scale, int method) {
  cv::Mat result;
  cv::resize(toMat(frame), result, {}, scale, scale, method);
  return makeFrame({result.cols, result.rows}, frame.type(), ruleOf(result));
}

Frame cameraNoise(Size size, double mean, double deviation) {
  cv::Mat_<double> noise(size.height, size.width);
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, mean, deviation);
  return makeFrame(size, PixelType::U16, ruleOf(noise));
}

TEST_P(BuiltInRecipes, TheDemosAreSegmentedAtAnySizeDepthAndOffset) {
  for (const auto& [name, recipe, diameter] :
       {std::tuple{"demo:nuclei", "nuclei", 24.0}, {"demo:sheet", "cell-sheet", 48.0}})
    for (const auto& [wanted, gain, offset] :
         {std::tuple{10.0, 0.05, 0.0}, {diameter, 1.0, 30000.0}, {100.0, 10.0, 0.0}}) {
      const auto demo = makeDemo(name, wanted < 20 ? Size{768, 576} : Size{330, 260});
      const cv::Mat values = toMat(resized(Source(demo).read(0), wanted / diameter, cv::INTER_AREA)) * gain + offset;
      Score score;
      score.add(segment(recipe, makeFrame({values.cols, values.rows}, PixelType::U16, ruleOf(values))),
                resized(demo->trueLabels(0), wanted / diameter, cv::INTER_NEAREST_EXACT));
      // In so small a field many true cells are slivers at the edge, which the sheet's recipe merges.
      EXPECT_GT(score.f1(), 0.8) << recipe << " at " << wanted << " px";
    }
}

TEST_P(BuiltInRecipes, AnEmptyFieldHasNoCells) {
  for (const char* recipe : {"nuclei", "phase-contrast", "confluence"})
    for (const Frame& empty :
         {cameraNoise({300, 240}, 30000, 25), cameraNoise({300, 240}, 8, 1),
          constantFrame({300, 240}, PixelType::U16, 500), constantFrame({1, 1}, PixelType::U16, 0)})
      EXPECT_EQ(meanOf(segment(recipe, empty)), 0) << recipe << " on " << meanOf(empty);
}

TEST_P(BuiltInRecipes, ConfluenceHoldsFromAnEmptyFieldToAFullOne) {
  const Size size{400, 300};
  const Frame noise = cameraNoise(size, 30000, 20);
  const cv::Mat_<double> grain = openCvGaussian(toMat(randomFrame(size, PixelType::U16, 1, 3000)), 2) - 1500;
  for (const double share : {0.1, 0.5, 0.9, 1.0}) {
    const Frame field = makeFrame(size, PixelType::U16, [&](int x, int y) {
      return noise.floats()(x, y) + 5.0 * y + (x < share * size.width ? grain(y, x) : 0);
    });
    EXPECT_NEAR(meanOf(segment("confluence", field)) / maskOn, share, 0.03);
  }
}

TEST_P(BuiltInRecipes, TheyReachTheirScoresOnRealData) {
  CELLREEL_NEED_DATA();
  EXPECT_GE(f1OverStills("nuclei", "nuclei"), 0.85);
  EXPECT_GE(f1OverStills("phase", "phase-contrast"), 0.55);
  const Frames sheet = process(engine(), Source(openMovie((dataFolder() / "movies/epithelium/images").string())),
                               loadRecipe("cell-sheet"));
  Score score;
  for (int frame = 0;
       const Frame& truth : framesOf(Source(openMovie((dataFolder() / "movies/epithelium/labels").string()))))
    score.add(sheet[frame++], truth);
  EXPECT_GE(score.f1(), 0.93);
}

TEST(Scores, MatchesNeedMoreThanHalf) {
  const Frame truth = makeFrame({30, 1}, PixelType::U16, [](int x, int /*y*/) { return 1 + x / 10; });
  const Frame found =
      makeFrame({30, 1}, PixelType::U16, [](int x, int /*y*/) { return (x < 8 ? 7 : 0) + (x >= 10 ? 9 : 0); });
  Score score;
  score.add(found, truth);
  EXPECT_DOUBLE_EQ(score.f1(), 2.0 / 5);
  EXPECT_DOUBLE_EQ(score.seg(), (0.8 + 0.5 + 0.5) / 3);
  EXPECT_THAT(failureOf([&] { score.add(constantFrame({2, 2}, PixelType::U16, 0), truth); }),
              testing::HasSubstr("2 × 2"));
}

}  // namespace
}  // namespace cellreel::test
