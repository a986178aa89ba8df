#include "core/base/statistics.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

/// Specks, pixels without specimen and faulty frames give the right answer, or a warning. Each runs with two seeds.
class Flawed : public testing::TestWithParam<int> {
 protected:
  /// Sixteen, of 24 px, which leave the lowest rows free.
  Image nuclei() { return disksAt({280, 330}, chance_.scattered(4, 70), {12}); }
  Image picture() { return chance_.photograph(chance_.glow(nuclei())); }
  /// The light of nuclei that move and fade.
  Images wandering(int frames = 12) {
    Images light;
    for (const Places& own : chance_.walks(chance_.scattered(5, 56), frames, 1))
      light.emplace_back(chance_.glow(disksAt({280, 280}, own, {12})) * std::pow(0.96, light.size()));
    return light;
  }
  Images photographs(Images light) {
    for (Image& frame : light) frame = chance_.photograph(frame);
    return light;
  }
  static std::size_t nucleiIn(const Image& pixels) { return Analysed({pixels}, "nuclei").ofCells("label").size(); }

  static void stamp(Image& pixels, std::string_view text, cv::Point corner, double level) {
    const std::map<char, std::string_view> digits{
        {'0', "111101101101111"}, {'2', "111001111100111"}, {'5', "111100111001111"}, {'7', "111001001001001"}};
    for (int place = 0; place < std::ssize(text); ++place)
      for (int dot = 0; dot < 15; ++dot)
        if (digits.at(text[place])[dot] == '1')
          pixels(cv::Rect(13 * place + dot % 3 * 3, dot / 3 * 3, 3, 3) + corner) = level;
  }
  void addHotPixels(Image& pixels) {
    for (double& value : pixels)
      if (chance_.uniform(0, 1500) == 0) value = chance_.uniform(2000, 65000);
  }

  Chance chance_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(, Flawed, testing::Values(0, 1));

TEST_P(Flawed, AFewPixelsChangeNoCount) {
  const int left = chance_.uniform(10, 200);
  const std::vector<std::pair<std::string, std::function<void(Image&)>>> flaws{
      {"specks", [&](Image& pixels) { pixels(cv::Rect(left, 300, 3, 3)) = 65535; }},
      {"specks", [&](Image& pixels) { pixels(310, left) = 1e9; }},
      {"Hot pixels", [&](Image& pixels) { addHotPixels(pixels); }},
      {"scale bar",
       [&](Image& pixels) {
         pixels(cv::Rect(left, 318, 70, 5)) = 500;
         stamp(pixels, "50", {left + 20, 298}, 500);
       }},
      {"text", [&](Image& pixels) { stamp(pixels, "07250", {left, 305}, 4095); }}};
  for (const char* recipe : {"nuclei", "cells"}) {
    const Image pixels = toMat(filmed({picture()}).read(0));
    const Analysed clean({pixels}, recipe);
    EXPECT_THAT(clean.ofFrames("count"), testing::ElementsAre(16));
    EXPECT_THAT(clean.notices, testing::IsEmpty());
    for (const auto& [cause, spoil] : flaws) {
      Image flawed = pixels.clone();
      spoil(flawed);
      const PixelType type = cv::norm(flawed, cv::NORM_INF) > 65535 ? PixelType::F32 : PixelType::U16;
      const Analysed found(filmed({flawed}, type), loadRecipe(recipe));
      EXPECT_THAT(found.ofFrames("count"), testing::ElementsAre(16)) << cause;
      EXPECT_THAT(found.notices.at(0), testing::HasSubstr(cause));
      EXPECT_THAT(meanOf(found.ofCells("area_px2")), within(0.05, meanOf(clean.ofCells("area_px2")))) << cause;
    }
  }
}

TEST_P(Flawed, ASpeckInAFrameThatIsNotSampledIsMendedToo) {
  Images movie{picture(), picture(), picture(), picture(), picture()};
  movie[1](300, 100) = 1e9;
  const Analysed found(filmed(movie, PixelType::F32), chain(R"({"type": "gaussian"}, {"type": "threshold"})"));
  EXPECT_THAT(found.ofFrames("count"), testing::Each(16));
}

TEST_P(Flawed, OneBrightNucleusHidesNoOthers) {
  const Image labels = nuclei();
  EXPECT_EQ(
      nucleiIn(chance_.photograph(chance_.glow(labels) + 11 * chance_.glow(Image(labels == chance_.uniform(1, 17))))),
      16);
}

TEST_P(Flawed, AFewLargeGrainyNucleiStayWhole) {
  EXPECT_EQ(nucleiIn(chance_.photograph(chance_.glow(disksAt({800, 800}, chance_.scattered(2, 400), {110}), 120))), 4);
}

TEST_P(Flawed, AFrameWithOnlyFaintHazeHasNoCells) {
  Images movie;
  for (const double gain : {1.0, 1.0, 1.0, 0.03, 1.0})
    movie.emplace_back(chance_.glow(nuclei()) * gain + chance_.noise({280, 330}, 100, 0.7));
  EXPECT_THAT(Analysed(movie, "nuclei").ofFrames("count"), testing::ElementsAre(16, 16, 16, 0, 16));
}

TEST_P(Flawed, AFilledBorderIsNoBackground) {
  const Places places = chance_.scattered(4, 70);
  const Image cells = covered(disksAt({280, 330}, places, {12}));
  Images channels =
      photographs({chance_.glow(cells), 390 + 200 * covered(disksAt({280, 330}, places, {22})) + 400 * cells});
  for (const int right = chance_.uniform(30, 90); Image & channel : channels)
    cv::copyMakeBorder(channel, channel, 60, 0, 0, right, cv::BORDER_CONSTANT);
  const Source movie = filmed(channels, PixelType::U16, {"nuclei", "reporter"});
  Recipe recipe = loadRecipe("nuclear-reporter");
  const Analysed found(movie, recipe);
  EXPECT_THAT(found.notices.at(0), testing::HasSubstr("a filled border"));
  EXPECT_THAT(found.ofCells("background_ch1").at(0), within(0.03, 500));
  EXPECT_THAT(median(found.ofCells("ring_ratio_ch1")), within(0.12, 3));
  EXPECT_THAT(found.ofFrames("confluence_percent").at(0), within(0.15, 100 * cv::mean(cells)[0]));
  recipe.allPixels = true;
  const Analysed overruled(movie, recipe);
  EXPECT_THAT(overruled.notices, testing::IsEmpty());
  EXPECT_EQ(overruled.ofCells("background_ch1").at(0), 0);
}

TEST_P(Flawed, ACameraWithAnOffsetSaturatesWhereItsPixelsPileUp) {
  const Image pixels = toMat(filmed({chance_.photograph(12 * chance_.glow(nuclei()))}).read(0));
  const auto saturatedIn = [](const Image& frame) {
    return cv::sum(Analysed({frame}, "nuclei").ofCells("saturated_pixels_ch0"))[0];
  };
  const int limit = chance_.uniform(4100, 4300);
  EXPECT_EQ(saturatedIn(pixels), 0);
  EXPECT_EQ(saturatedIn(cv::min(pixels, limit)), cv::countNonZero(pixels >= limit));
}

TEST_P(Flawed, AFaultyFrameIsNamedAndMarked) {
  for (const int frame : {0, 4, 11})
    for (const auto& [word, fault] :
         {std::pair{"Blank", Fault::Blank}, {"Blurred", Fault::Blurred}, {"flash", Fault::Flash}}) {
      Images light = wandering();
      if (fault == Fault::Blank) light[frame] = 0;
      if (fault == Fault::Blurred) light[frame] = openCvGaussian(light[frame], 3);
      if (fault == Fault::Flash) light[frame] = 1.6 * light[frame] + 20;
      const Analysed found(photographs(light), "nuclei");
      std::vector<double> warnings(12);
      warnings[frame] = static_cast<u32>(fault);
      EXPECT_EQ(found.ofFrames("warning"), warnings);
      EXPECT_THAT(found.notices.at(0),
                  testing::AllOf(testing::HasSubstr(word), testing::HasSubstr(fmt::format("frame {}.", frame))));
      EXPECT_THAT(found.rate("count_fit_note").get<std::string>(), testing::HasSubstr(fmt::format("frame {}", frame)));
    }
}

TEST_P(Flawed, RepeatsJumpsAndSaturationAreMarkedAndACleanMovieIsNot) {
  Images movie = photographs(wandering());
  EXPECT_THAT(Analysed(movie, "nuclei").notices, testing::IsEmpty());
  movie[3] = movie[2];
  for (int frame = 7; frame < 12; ++frame)
    movie[frame] = drawn({280, 280}, [&](int x, int y) { return movie[frame]((y + 269) % 280, (x + 17) % 280); });
  std::vector<double> values(movie[10].begin(), movie[10].end());
  std::ranges::sort(values);
  movie[10] = cv::min(movie[10], values[values.size() * 96 / 100]);
  EXPECT_THAT(Analysed(movie, "nuclei").ofFrames("warning"),
              testing::ElementsAre(0, 0, 0, 4, 0, 0, 0, 16, 0, 0, 32, 0));
}

TEST_P(Flawed, FramesBeforeTheLampCameOnAreBlankButAnEmptyWellsAreNot) {
  for (const int dark : {1, 5, 9, 16}) {
    Images movie = wandering(16);
    std::vector<double> warnings(16);
    for (int frame = 0; frame < dark; ++frame) {
      movie[frame] = chance_.noise({280, 280}, 450, 10);
      warnings[frame] = dark < 16 ? 1 : 0;
    }
    EXPECT_EQ(Analysed(filmed(movie, PixelType::F32), loadRecipe("nuclei")).ofFrames("warning"), warnings);
  }
}

TEST_P(Flawed, CellsThatDieOrLightUpDrawNoWarning) {
  const Places places = chance_.scattered(5, 56);
  Images dying;
  Images firing;
  for (const int count : {25, 25, 19, 12, 5, 0, 0, 0})
    dying.emplace_back(40 + chance_.glow(disksAt({280, 280}, {places.begin(), places.begin() + count}, {12})));
  for (const double gain : {1.0, 1.0, 1.0, 1.0, 4.0, 1.5, 1.0, 1.0, 1.0, 1.0})
    firing.emplace_back(40 + (dying[0] - 40) * gain);
  for (const Images& light : {dying, firing})
    EXPECT_THAT(Analysed(photographs(light), "nuclei").ofFrames("warning"),
                testing::Each(testing::Not(testing::AnyOf(1, 2, 8))));
}

}  // namespace

}  // namespace cellreel::test
