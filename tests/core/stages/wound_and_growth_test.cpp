#include <random>
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

constexpr Size woundSize{340, 260};
constexpr std::array woundWidths{110.0, 90.0, 70.0, 50.0, 30.0};

class Wounds : public testing::Test {
 protected:
  /// By frame: 1 where `isGap` holds for a pixel and that frame.
  static Images gapsWhere(const std::function<bool(double x, double y, int frame)>& isGap) {
    Images gaps(woundWidths.size());
    for (int frame = 0; frame < std::ssize(gaps); ++frame)
      gaps[frame] = drawn(woundSize, [&](int x, int y) { return isGap(x, y, frame); });
    return gaps;
  }
  static Images scratch(double degrees, std::array<double, 5> shifts = {}) {
    const double angle = degrees * std::numbers::pi / 180;
    return gapsWhere([&](double x, double y, int frame) {
      return std::abs((x - 170) * std::cos(angle) + (y - 130) * std::sin(angle) - shifts[frame]) <
             woundWidths[frame] / 2;
    });
  }
  Images film(Images gaps) {
    for (Image& gap : gaps) gap = chance_.sheet(1 - gap);
    return gaps;
  }
  static void expectClosure(const Analysed& found, const Images& gaps) {
    for (int frame = 0; const double closure : found.ofFrames("wound_closure_percent"))
      EXPECT_NEAR(closure, 100 * (1 - cv::sum(gaps[frame++])[0] / cv::sum(gaps[0])[0]), 4);
  }
  static void expectClosesAs(const Analysed& found, const Images& gaps, double scale = 1) {
    expectClosure(found, gaps);
    for (int frame = 0; const double width : found.ofFrames("wound_width_px"))
      EXPECT_NEAR(width / scale, woundWidths[frame++], 5);
    EXPECT_THAT(found.rate("wound_front_speed_px_per_frame").get<double>(), within(0.05, 10 * scale));
  }

  Chance chance_{2};
};

TEST_F(Wounds, AScratchMayRunInAnyDirection) {
  for (const double degrees : {0, 25, 52, 90, 140}) {
    SCOPED_TRACE(degrees);
    const Analysed found(film(scratch(degrees)), "scratch-wound");
    expectClosesAs(found, scratch(degrees));
    EXPECT_THAT(found.notices, testing::IsEmpty());
  }
}

TEST_F(Wounds, AScratchMayBeEnlarged) {
  Images movie = film(scratch(10));
  for (Image& frame : movie) cv::resize(frame, frame, {}, 3, 3);
  expectClosesAs({movie, "scratch-wound"}, scratch(10), 3);
}

TEST_F(Wounds, AScratchMayShift) {
  const Images gaps = scratch(0, {-70, 60, -20, 90, 40});
  expectClosesAs({film(gaps), "scratch-wound"}, gaps);
}

TEST_F(Wounds, TheFieldMayBeRound) {
  const Image light =
      drawn(woundSize, [](int x, int y) { return clamped((140 - std::hypot(x - 165, y - 135)) / 3, 0.0, 1.0); });
  Images gaps = scratch(30);
  Images movie = film(gaps);
  for (Image& frame : movie) frame = frame.mul(light) + chance_.noise(light.size(), 4.5, 1);
  for (Image& gap : gaps) gap = gap.mul(covered(light));
  const Analysed found(movie, "scratch-wound");
  expectClosesAs(found, gaps);
  EXPECT_THAT(found.notices.at(0), testing::HasSubstr("dark corners"));
}

TEST_F(Wounds, ARegionMayHoldAPartOfTheScratch) {
  Recipe recipe = chain(R"({"type": "texture"}, {"type": "threshold", "method": "manual", "value": 4},
      {"type": "close", "radius": 3}, {"type": "erode", "radius": 4}, {"type": "wound"})");
  recipe.markup.regions = {{true, {{30, 70}, {300, 70}, {300, 170}, {30, 170}}}};
  expectClosesAs({filmed(film(scratch(0))), recipe}, scratch(0));
}

TEST_F(Wounds, IslandsCountAndHolesElsewhereDoNot) {
  const auto isIsland = [](double x, double y, int frame) {
    return std::abs(x - 170) < woundWidths[frame] / 2 && (frame < 3 || (frame == 3 && std::fmod(y, 90) > 30));
  };
  const Images withAHole = gapsWhere(
      [&](double x, double y, int frame) { return isIsland(x, y, frame) || std::hypot(x - 40, y - 60) < 25; });
  expectClosure({film(withAHole), "scratch-wound"}, gapsWhere(isIsland));
}

TEST_F(Wounds, ARoundWoundHasItsDiameterForAWidth) {
  const Images disks =
      gapsWhere([](double x, double y, int frame) { return std::hypot(x - 180, y - 130) < woundWidths[frame]; });
  expectClosesAs({film(disks), "scratch-wound"}, disks, 2);
}

TEST_F(Wounds, ABlankOrBlurredFrameIsLeftOutOfTheRate) {
  for (const int frame : {0, 3})
    for (const bool blank : {true, false}) {
      Images movie = film(scratch(0));
      movie[frame] = blank ? chance_.noise(movie[0].size(), 3, 0.8) : openCvGaussian(movie[frame], 4);
      const Analysed found(movie, "scratch-wound");
      const auto namesIt = testing::HasSubstr(fmt::format("frame {}", frame));
      EXPECT_THAT(found.rate("wound_area_px2_closed_per_frame").get<double>(), within(0.05, 20 * 260));
      EXPECT_THAT(found.notices.at(0), namesIt);
      EXPECT_THAT(found.rate("wound_fit_note").get<std::string>(), namesIt);
    }
}

Analysed growing(int frames, const std::function<double(double time)>& count) {
  Images movie(frames);
  for (int frame = 0; frame < frames; ++frame)
    movie[frame] = drawn({200, 200}, [most = std::round(count(frame))](int x, int y) {
      const int dot = y / 5 * 40 + x / 5 + 1;
      return x % 5 > 0 && x % 5 < 4 && y % 5 > 0 && y % 5 < 4 && dot <= most ? dot : 0;
    });
  return {filmed(movie), chain(R"({"type": "as_labels"})")};
}

TEST(Growth, AChanceLullIsNoSlowStart) {
  int trimmed = 0;
  for (int seed = 0; seed < 20; ++seed) {
    // Each of 70 cells divides once in 100 frames, at a time of its own.
    std::mt19937 random(seed);
    std::vector<double> divisions(70);
    for (double& time : divisions) time = static_cast<double>(random() % 100);
    const Analysed found = growing(40, [&](double now) {
      return 70.0 + static_cast<double>(std::ranges::count_if(divisions, [&](double time) { return time < now; }));
    });
    trimmed += static_cast<int>(found.rate("count_fit_first_frame") != 0 || found.rate("count_fit_last_frame") != 39);
  }
  EXPECT_LE(trimmed, 1);
}

TEST(Growth, IsFittedOverItsExponentialPart) {
  Chance chance(2);
  for (const auto& [frames, first, last] : {std::tuple{24, 0.0, 23.0}, {40, 0.0, 16.0}, {40, 10.0, 28.0}}) {
    const Analysed found = growing(frames, [&, from = first, to = last](double time) {
      return 20 * std::exp2((clamped(time, from, to) - from) / 4) * (1 + chance.gaussian(0.02));
    });
    EXPECT_NEAR(found.rate("count_fit_first_frame"), first, 1);
    EXPECT_NEAR(found.rate("count_fit_last_frame"), last, 1);
    const double doubling = found.rate("count_doubling_time_frames");
    EXPECT_THAT(doubling, within(0.03, 4));
    EXPECT_LT(found.rate("count_ci_low_frames"), doubling);
    EXPECT_GT(found.rate("count_ci_high_frames"), doubling);
  }
}

TEST(Growth, ALogisticCurveGivesNearlyItsEarlyRate) {
  const Analysed found = growing(40, [](double time) { return 1500 / (1 + 100 * std::exp2(-time / 4)); });
  EXPECT_THAT(found.rate("count_doubling_time_frames").get<double>(), within(0.15, 4));
}

TEST(Growth, APoorFitGivesABlankAndTheReason) {
  Chance chance(2);
  const Analysed found =
      growing(40, [&](double time) { return 60 * std::exp2(time / 50) * std::exp(chance.gaussian(0.2)); });
  EXPECT_TRUE(found.rate("count_doubling_time_frames").is_null());
  EXPECT_THAT(found.rate("count_fit_note").get<std::string>(), testing::HasSubstr("scatter"));
}

}  // namespace

}  // namespace cellreel::test
