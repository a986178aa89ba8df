#include "core/formats/demo/demo.hpp"
#include "core/methods/statistics/survival.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

using testing::ElementsAre;

/// Sixteen slow cells through twenty frames, of which tests change a few.
class WholeTracks : public OnBackend {
 protected:
  static constexpr Size size{280, 280};
  static constexpr int length = 20;

  Images labels() const {
    Images movie;
    for (int frame = 0; frame < length; ++frame) movie.push_back(disksAt(size, places_[frame], radii_[frame]));
    return movie;
  }

  MovieMeasures tracked() { return measures_ = tablesOf(filmed(labels()), recipe_).front(); }

  /// In a frame, of the cell that is there at this index.
  u32 numberOf(int cell, int frame = 0) const {
    return measures_.labelIn(measures_.rowNearest(frame, places_[frame][cell]).value());
  }

  std::string fateOf(int cell, int frame = 0) const {
    return measures_.tracks.described("fate").wordOf(
        measures_.tracks.column("fate").at(measures_.trackRowOf(numberOf(cell, frame)).value()));
  }

  void forFrames(int first, int end, const std::function<void(int, Places&, std::vector<double>&)>& change) {
    for (int frame = first; frame < end; ++frame) change(frame - first, places_[frame], radii_[frame]);
  }

  static constexpr Point gone{NAN, NAN};
  Chance chance_{0};
  std::vector<Places> places_ = chance_.walks(chance_.scattered(4, 70), length, 0.5);
  std::vector<std::vector<double>> radii_{length, std::vector<double>(16, 10)};
  Recipe recipe_ = chain(R"({"type": "as_labels"}, {"type": "track"})");
  MovieMeasures measures_;
};
CELLREEL_ON_BOTH_BACKENDS(WholeTracks);

TEST_P(WholeTracks, EachHasItsFate) {
  forFrames(0, length, [](int frame, Places& places, auto& /*radii*/) {
    places[3] = {245 + 4.0 * frame, 35};
    places[10] = places[9] + Point{20, 0};
  });
  forFrames(8, length, [](int since, Places& places, std::vector<double>& radii) {
    radii[5] = 8 - since;
    if (since > 2) places[5] = gone;
    radii[6] = 6;
    places[9] = places[9] + Point{10, 0};
    places[10] = gone;
    radii[9] = 14;
    places.push_back(places[13] + Point{9, 0});
    places[13] = places[13] - Point{9, 0};
    radii[13] = radii.emplace_back(7.3);
  });
  tracked();
  EXPECT_THAT((std::array{fateOf(0), fateOf(3), fateOf(5), fateOf(6), fateOf(13)}),
              ElementsAre("ends", "leaves", "dies", "dies", "divides"));
  EXPECT_THAT((std::array{fateOf(9), fateOf(10)}), testing::UnorderedElementsAre("ends", "fuses"));
  EXPECT_EQ(measures_.tracks.column("death_frame").at(*measures_.trackRowOf(numberOf(6))), 8);
  EXPECT_THAT(measures_.tracks.csv(), testing::HasSubstr(",dies,8\n"));

  recipe_.markup.edits = {{EditKind::Alive, 12, {places_[12][6]}}, {EditKind::Death, 4, {places_[4][13]}}};
  tracked();
  EXPECT_THAT((std::array{fateOf(6), fateOf(13)}), ElementsAre("ends", "dies"));
  EXPECT_THAT(measures_.tracks.column("parent"), testing::Each(0));
}

TEST_P(WholeTracks, MostCellsMayDieAtOnce) {
  forFrames(8, length, [](int /*since*/, Places& places, auto& /*radii*/) { std::fill_n(places.begin(), 12, gone); });
  tracked();
  EXPECT_THAT((std::array{fateOf(5), fateOf(6), fateOf(9), fateOf(10), fateOf(15)}),
              ElementsAre("dies", "dies", "dies", "dies", "ends"));
}

TEST_P(WholeTracks, OneThatIsFoundAgainLaterIsLostAndNotDead) {
  forFrames(6, 14, [](int /*since*/, Places& places, auto& /*radii*/) { places[5] = gone; });
  const Doubt doubt = tracked().doubts.at(0);
  EXPECT_EQ(fateOf(5), "lost");
  EXPECT_THAT(std::pair(doubt.sides[0].frame, doubt.sides[1].frame), testing::Pair(5, 14));
  recipe_.markup.edits = doubt.edits;
  EXPECT_EQ(tracked().tracks.rowCount(), 16);
  EXPECT_THAT(measures_.doubts, testing::IsEmpty());
}

TEST_P(WholeTracks, CorrectionsLeaveTheOtherNumbersAlone) {
  tracked();
  const u32 late = numberOf(15);
  recipe_.markup.edits = {{EditKind::Break, 12, {places_[12][2]}}};
  tracked();
  EXPECT_EQ(numberOf(2, 12), 17);
  recipe_.markup.edits.push_back({EditKind::Break, 4, {places_[4][7]}});
  for (int frame = 0; frame < length; ++frame)
    recipe_.markup.edits.push_back({EditKind::Delete, frame, {places_[frame][0]}});
  recipe_.markup.edits.push_back({EditKind::Delete, 0, {places_[0][1]}});
  tracked();
  EXPECT_THAT((std::array{numberOf(1, 1), numberOf(2, 11), numberOf(2, 12), numberOf(7, 4), numberOf(15)}),
              ElementsAre(2, 3, 17, 18, late));
  EXPECT_FALSE(measures_.trackRowOf(1));
}

TEST_P(WholeTracks, FlecksGoButSmallAndFastCellsStay) {
  forFrames(0, length, [&](int frame, Places& places, std::vector<double>& radii) {
    radii[4] = 4;
    places.push_back({15 + 13.0 * frame, 140});
    radii.push_back(6);
    for (const double y : {70, 210}) {
      places.push_back({chance_.uniform(20.0, 260.0), y});
      radii.push_back(chance_.uniform(2.0, 3.5));
    }
  });
  EXPECT_THAT(tracked().frames.column("count"), testing::Each(17));
  EXPECT_THAT(measures_.tracks.column("duration_frames"),
              testing::AllOf(testing::SizeIs(17), testing::Each(length - 1)));
  EXPECT_EQ(process(engine(), filmed(labels()), recipe_)[3].floats()(cvRound(places_[3][17].x), 70), 0);
  recipe_.apply("track.settle=false");
  EXPECT_THAT(tracked().frames.column("count"), testing::Each(19));
}

TEST_P(WholeTracks, ACellThatIsDimForAWhileIsStillMeasured) {
  Images movie = labels();
  for (int frame = 0; Image & image : movie) {
    Image light = 300 * covered(image);
    light.setTo(frame >= 7 && frame < 10 ? 40 : 300, image == 6);
    image = chance_.photograph(light);
    ++frame;
  }
  recipe_ = chain(R"({"type": "threshold", "method": "manual", "value": 260}, {"type": "label"}, {"type": "track"})");
  measures_ = tablesOf(filmed(movie), recipe_).front();
  EXPECT_THAT(measures_.frames.column("count"), testing::Each(16));
  const std::size_t row = measures_.rowOf(8, numberOf(5)).value();
  EXPECT_THAT(measures_.cells.column("corrected_mean_ch0")[row], within(0.15, 40));
  EXPECT_TRUE(std::isnan(measures_.cells.column("solidity")[row]));
  EXPECT_EQ(std::ranges::count(measures_.cells.column("filled_in"), 1), 3);
  EXPECT_EQ(process(engine(), filmed(movie), recipe_)[8].floats()(cvRound(places_[8][5].x), cvRound(places_[8][5].y)),
            numberOf(5));

  recipe_.markup.edits = {{EditKind::Delete, 3, {places_[3][2]}}};
  EXPECT_EQ(tablesOf(filmed(movie), recipe_).front().frames.column("count")[3], 15);
}

TEST_P(WholeTracks, BrightnessTellsCellsApartThatTradePlaces) {
  forFrames(0, length, [](int frame, Places& places, auto& /*radii*/) {
    const double angle = frame < 10 ? 0 : 1.75;
    places[5] = Point{140, 140} + Point{std::cos(angle), std::sin(angle)} * 11;
    places[6] = Point{280, 280} - places[5];
  });
  Images movie = labels();
  for (Image& image : movie)
    image = chance_.photograph(covered(image).mul(400 + 60 * image) + 900 * Image(image == 6) / 255);
  recipe_ = chain(R"({"type": "threshold", "method": "manual", "value": 300}, {"type": "label"}, {"type": "track"})");
  measures_ = tablesOf(filmed(movie), recipe_).front();
  EXPECT_EQ(numberOf(5, 19), numberOf(5));
}

TEST_P(WholeTracks, DriftIsTakenOutOnRequest) {
  const double still = meanOf(tracked().tracks.column("speed_px_per_frame"));
  forFrames(0, length, [](int frame, Places& places, auto& /*radii*/) {
    for (Point& place : places) place = place * 0.9 + Point{1.5 * frame, 10};
  });
  EXPECT_GT(meanOf(tracked().tracks.column("speed_px_per_frame")), 1.4);
  recipe_.apply("track.drift=true");
  EXPECT_THAT(meanOf(tracked().tracks.column("speed_px_per_frame")), within(0.1, 0.9 * still));
}

TEST(TheDemosColony, GivesItsWidthItsGrowthAndItsFamilies) {
  const auto demo = makeDemo("demo:colony");
  Frames truth;
  for (int frame = 0; frame < 45; ++frame) {
    const Frame labels = demo->trueLabels(frame);
    truth.push_back(makeFrame(labels.size(), PixelType::U16, [&](int x, int y) { return labels.floats()(x, y); }));
  }
  Recipe recipe = loadRecipe("bacteria");
  recipe.stages.front() = recipe.makeStage("as_labels");
  const Analysed found(sourceOf(truth), recipe);
  EXPECT_THAT(meanOf(found.ofCells("width_px")), within(0.02, 10));
  EXPECT_THAT(found.rate("growth_rate_per_frame").get<double>(),
              within(0.02, std::numbers::ln2 * 180 / colonyDemoDoublingS));
  EXPECT_EQ(found.tables.front().lineage->founders().size(), 3);
}

TEST(Survival, CountsEachCellForAsLongAsItIsSeen) {
  // One of four dies at 2. One leaves at 3 and one comes at 4, so one of three dies at 5.
  const std::vector<Lifetime> lives{{0, 2, true}, {0, 3, false}, {0, 5, true}, {0, 9, false}, {4, 9, false}};
  EXPECT_THAT(percentSurviving(lives, {0, 1, 2, 4, 5, 9}),
              testing::Pointwise(testing::DoubleNear(1e-9), {100, 100, 75, 75, 50, 50}));
}

}  // namespace
}  // namespace cellreel::test
