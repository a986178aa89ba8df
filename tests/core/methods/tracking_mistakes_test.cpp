#include "core/engine/plan_facts.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

constexpr Size walkedSize{300, 300};

/// Tracks survive the mistakes of segmentation. Each test runs with two seeds.
class SpoiltTracks : public testing::TestWithParam<int> {
 protected:
  /// By frame, the places of 25 slow cells.
  std::vector<Places> walks(int frames = 12) { return chance_.walks(chance_.scattered(5, 60), frames, 0.8); }

  static Images movieOf(const std::vector<Places>& places, double radius = 10) {
    Images movie(places.size());
    std::ranges::transform(places, movie.begin(),
                           [&](const Places& own) { return disksAt(walkedSize, own, {radius}); });
    return movie;
  }

  MovieMeasures track(const Images& movie) {
    Lane lane(engines().cpu());
    const Plan plan = bindRecipe(lane, filmed(movie), recipe_);
    notices_ = noticesOf(plan);
    result_.clear();
    for (int frame = 0; frame < std::ssize(movie); ++frame)
      result_.push_back(toMat(lane.frameOf(plan, plan.output(), frame)));
    return measureMovie(lane, plan).front();
  }

  /// Each true cell has one number, in the frames in which it has an outline of its own.
  MovieMeasures expectItsTracks(const Images& movie, const Images& truth) {
    MovieMeasures found = track(movie);
    std::map<double, std::set<double>> numbers;
    for (std::size_t frame = 0; frame < truth.size(); ++frame)
      for (auto number = result_[frame].begin(); const double label : truth[frame])
        if (const double own = *number++; label > 0) numbers[label].insert(own);
    EXPECT_THAT(found.tracks.column("parent"), testing::AllOf(testing::SizeIs(numbers.size()), testing::Each(0)));
    EXPECT_THAT(numbers, testing::Each(testing::Pair(testing::_, testing::SizeIs(1))));
    return found;
  }

  static double speedOf(const MovieMeasures& found) { return meanOf(found.tracks.column("speed_px_per_frame")); }

  /// The middle cell divides before `frame`, and its first daughter before `again`. Gives each mother's daughters.
  std::vector<std::size_t> litters(int daughters, int frame, int again = 99) {
    Images movie;
    for (int time = 0; Places own : walks()) {
      std::vector<double> radii(own.size(), 10);
      const Point mother = time < frame ? Point() : std::exchange(own[12], {NAN, NAN});
      for (int daughter = 0; time >= frame && daughter < daughters; ++daughter) {
        const double angle = 2 * std::numbers::pi * daughter / daughters;
        const Point place = mother + Point{std::sin(angle), std::cos(angle)} * 13;
        for (const Point way : daughter == 0 && time >= again ? Places{{7, 2}, {-7, 2}} : Places(1)) {
          own.push_back(place + way);
          radii.push_back(way.x == 0 ? 7.5 : 5.5);
        }
      }
      movie.push_back(disksAt(walkedSize, own, radii));
      ++time;
    }
    std::vector<std::size_t> sizes;
    for (const auto lineage = track(movie).lineage; const Track& each : lineage->tracks)
      if (!each.daughters.empty()) sizes.push_back(each.daughters.size());
    return sizes;
  }

  Chance chance_{GetParam()};
  Recipe recipe_ = chain(R"({"type": "as_labels"}, {"type": "track"})");
  std::vector<std::string> notices_;
  Images result_;
};
INSTANTIATE_TEST_SUITE_P(, SpoiltTracks, testing::Values(0, 1));

TEST_P(SpoiltTracks, ACellInPiecesStaysOneCell) {
  for (const int frames : {1, 2}) {
    const auto places = walks();
    const Images truth = movieOf(places);
    Images movie = movieOf(places);
    for (const int first : {2, 5, 8})
      for (int frame = first, cell = 3 * (first - 2) + chance_.uniform(0, 7); frame < first + frames; ++frame) {
        Image right = movie[frame].colRange(cvCeil(places[frame][cell].x), walkedSize.width);
        right.setTo(99, right == cell + 1);
      }
    EXPECT_THAT(expectItsTracks(movie, truth).frames.column("count"), testing::Each(25));
  }
}

TEST_P(SpoiltTracks, TwoCellsInOneOutlinePartAgainAsThemselves) {
  for (const int frames : {1, 2, 5}) {
    auto places = walks();
    for (Places& own : places) own[13] = own[12] + Point{20, 0};
    Images truth = movieOf(places);
    Images movie = movieOf(places);
    for (int frame = 3; frame < 3 + frames; ++frame) {
      movie[frame].setTo(13, truth[frame] == 14);
      truth[frame].setTo(0, movie[frame] == 13);
    }
    expectItsTracks(movie, truth);
  }
}

TEST_P(SpoiltTracks, ACellMayVanishBrieflyOrLeaveTheField) {
  auto places = walks();
  places[4][7] = places[5][7] = {NAN, NAN};
  for (int frame = 0; const double x : {14, 8, 2, -4, -12, -14, -14, -12, -4, 2, 8, 14}) places[frame++][0] = {x, 30};
  expectItsTracks(movieOf(places), movieOf(places));
}

TEST_P(SpoiltTracks, TheFieldMayJump) {
  auto places = walks();
  const double still = speedOf(track(movieOf(places)));
  EXPECT_THAT(notices_, testing::IsEmpty());
  for (int frame = 0; frame < 12; ++frame)
    for (Point& place : places[frame]) place = place * 0.7 + (frame < 5 ? Point{40, 40} : Point{15, 56});
  EXPECT_THAT(speedOf(expectItsTracks(movieOf(places), movieOf(places))), within(0.05, 0.7 * still));
  EXPECT_THAT(notices_, testing::ElementsAre(testing::HasSubstr("frame 5")));
}

TEST_P(SpoiltTracks, CellsThatMigrateTogetherMakeNoJump) {
  auto places = walks();
  for (int frame = 0; frame < 12; ++frame)
    for (Point& place : places[frame]) place = place * 0.6 + Point{15, 15 + 8.0 * frame};
  EXPECT_THAT(speedOf(track(movieOf(places, 8))), within(0.02, 8));
  EXPECT_THAT(notices_, testing::IsEmpty());
}

TEST_P(SpoiltTracks, AFastCellAmongSlowOnesKeepsItsTrack) {
  // They pass midway between the slow ones. One that lands beside another cell looks like its daughter.
  Places slow = chance_.scattered(5, 60);
  for (Point& place : slow) place = {30 + 60 * std::floor(place.x / 60), 30 + 60 * std::floor(place.y / 60)};
  auto places = chance_.walks(slow, 8, 0.8);
  for (int frame = 0; frame < 8; ++frame)
    places[frame].insert(places[frame].end(), {{20 + 38.0 * frame, 60}, {180, 280 - 34.0 * frame}});
  expectItsTracks(movieOf(places, 7), movieOf(places, 7));
}

TEST_P(SpoiltTracks, ACellMayHaveThreeDaughters) {
  EXPECT_THAT(litters(3, 5), testing::ElementsAre(3));
}

TEST_P(SpoiltTracks, ADaughterDividesOnlyAfterTheShortestCycle) {
  recipe_.apply("track.min_cycle=6");
  EXPECT_THAT(litters(2, 2, 8), testing::ElementsAre(2, 2));
  recipe_.apply("track.min_cycle=7");
  EXPECT_THAT(litters(2, 2, 8), testing::ElementsAre(2));
}

TEST_P(SpoiltTracks, AnAmbiguousLinkHasTheMostDoubt) {
  auto places = walks();
  for (int frame = 0; frame < 12; ++frame) {
    const Point apart = frame < 6 ? Point{8, 0} : Point{0, 8};
    places[frame][12] = Point{150, 150} - apart;
    places[frame][13] = Point{150, 150} + apart;
  }
  const MovieMeasures found = track(movieOf(places, 7));
  std::vector<std::pair<double, int>> doubts;
  for (std::size_t row = 0; const double doubt : found.cells.column("link_doubt")) {
    const int frame = found.frameIn(row++);
    EXPECT_TRUE(frame > 0 || std::isnan(doubt));
    if (!std::isnan(doubt)) doubts.emplace_back(doubt, frame);
  }
  std::ranges::sort(doubts, std::greater());
  EXPECT_THAT(doubts[0], testing::Pair(testing::Gt(0.4), 6));
  EXPECT_EQ(doubts[1].second, 6);
  EXPECT_LT(doubts[doubts.size() / 2].first, 0.05);
}

}  // namespace

}  // namespace cellreel::test
