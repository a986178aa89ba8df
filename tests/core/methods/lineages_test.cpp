#include <numeric>

#include "core/base/statistics.hpp"
#include "core/methods/tracking/linking.hpp"
#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

/// Movies whose labels are their true tracks. The linker sees only their shapes.
class TrueLineages : public testing::TestWithParam<int> {
 protected:
  static void drawCell(Image& frame, Point centre, Point axes, double angleDeg, int label) {
    cv::ellipse(
        frame,
        cv::RotatedRect(cv::Point2d(centre.x, centre.y), cv::Size2d(axes.x, axes.y), static_cast<float>(angleDeg)),
        label, cv::FILLED);
  }

  /// The share of the cells away from the border that are not linked to themselves or to their mother.
  double wrongShare() {
    Lane lane(engines().cpu());
    const Recipe recipe = chain(R"({"type": "as_labels"}, {"type": "track"})");
    measures_ = measureMovie(lane, bindRecipe(lane, filmed(movie_), recipe)).front();
    const Lineage& lineage = *measures_.lineage;
    std::map<u32, int> births;
    for (const Track& track : lineage.tracks)
      for (const Visit visit : track.visits) {
        int& birth = births.try_emplace(lineage.cell(visit).label, visit.frame).first->second;
        birth = lesser(birth, visit.frame);
      }
    FiniteMean wrong;
    for (const Track& track : lineage.tracks) {
      u32 before = track.parent == 0 ? 0 : lineage.cell(lineage.track(track.parent).visits.back()).label;
      for (const Visit visit : track.visits) {
        const auto [x, y, z] = lineage.cell(visit).centre;
        const u32 label = lineage.cell(visit).label;
        const u32 wanted = births[label] < visit.frame ? label : mothers_[label];
        if (visit.frame > 0 && std::min({x, y, movie_[0].cols - x, movie_[0].rows - y}) > 15)
          wrong.add(before != wanted ? 1.0 : 0.0);
        before = label;
      }
    }
    return wrong.value();
  }

  Chance chance_{GetParam()};
  Images movie_;
  std::map<u32, u32> mothers_;
  MovieMeasures measures_;
};
INSTANTIATE_TEST_SUITE_P(, TrueLineages, testing::Values(0, 1));

TEST_P(TrueLineages, ASheetMayFlowTwoDiametersAFrameAndFasterInItsMiddle) {
  for (int frame = 0; frame < 8; ++frame) movie_.emplace_back(180, 300, 0.0);
  for (int label = 1; const Point place : chance_.scattered(20, 28)) {
    const Point axes{chance_.uniform(13.0, 20.0), chance_.uniform(9.0, 13.0)};
    const double angle = chance_.uniform(0.0, 180.0);
    const double speed = 26 + 6 * std::sin(place.y / 57);
    for (int frame = 0; frame < 8; ++frame)
      drawCell(movie_[frame], place + Point{speed * frame - 260, chance_.gaussian(0.7)}, axes, angle, label);
    ++label;
  }
  EXPECT_LT(wrongShare(), 0.02);
}

TEST_P(TrueLineages, RodsPushEachOtherOutOfTheirChannels) {
  struct Rod {
    u32 label;
    double length;
    double longest;
  };
  const auto born = [&](u32 mother, double length) {
    const auto label = static_cast<u32>(mothers_.size() + 1);
    mothers_[label] = mother;
    return Rod{label, length, chance_.uniform(36.0, 44.0)};
  };
  std::vector<std::vector<Rod>> channels(4);
  for (auto& rods : channels)
    while (rods.size() < 9) rods.push_back(born(0, chance_.uniform(20.0, 36.0)));
  for (int frame = 0; frame < 20; ++frame) {
    Image& image = movie_.emplace_back(220, 120, 0.0);
    for (double x = 24; auto& rods : channels) {
      std::vector<Rod> next;
      for (double top = 4; const auto [label, length, longest] : rods) {
        drawCell(image, {x, top + length / 2}, {9, length - 1}, 0, static_cast<int>(label));
        const double grown = length * chance_.uniform(1.08, 1.12);
        const double share = chance_.uniform(0.46, 0.54);
        if (top < 260 && grown < longest) next.push_back({label, grown, longest});
        if (top < 260 && grown >= longest)
          next.insert(next.end(), {born(label, grown * share), born(label, grown * (1 - share))});
        top += length;
      }
      rods = next;
      x += 24;
    }
  }
  EXPECT_LT(wrongShare(), 0.02);
}

TEST_P(TrueLineages, BudsHaveTheirMothersAlsoAmongFlecks) {
  for (int frame = 0; frame < 16; ++frame) movie_.emplace_back(240, 240, 0.0);
  for (u32 label = 1; const Point place : chance_.scattered(3, 80)) {
    const int birth = chance_.uniform(2, 9);
    const double angle = chance_.uniform(0.0, 6.28);
    mothers_[label + 10] = label;
    for (int frame = 0; frame < 16; ++frame) {
      drawCell(movie_[frame], place, {20, 20}, 0, static_cast<int>(label));
      if (const double width = 5 + 1.1 * (frame - birth); frame >= birth)
        drawCell(movie_[frame], place + Point{std::cos(angle), std::sin(angle)} * (10.5 + width / 2), {width, width}, 0,
                 static_cast<int>(label + 10));
    }
    ++label;
  }
  for (int fleck = 0; fleck < 16; ++fleck)
    drawCell(movie_[fleck], {chance_.uniform(20.0, 220.0), 80.0 + 80 * (fleck % 2)}, {5, 4}, 0, 100 + fleck);
  // Two flecks may fall near each other.
  EXPECT_LT(wrongShare(), 0.04);
  EXPECT_EQ(std::ranges::count(measures_.tracks.column("generation"), 1), 18);
}

TEST(LongMovies, AreLinkedInPartsWhoseSeamsDoNotShow) {
  constexpr int frames = 50;
  Chance chance(0);
  MovieDetections movie;
  for (const Places& places : chance.walks(chance.scattered(40, 40), frames, 0.4)) {
    Detections found;
    // Each frame lacks other cells, so gaps lie across every seam.
    for (u32 label = 1; const Point place : places)
      if ((label++ + movie.size()) % 97 > 1 || movie.size() < 3)
        found.cells.push_back({place + Point{30, 30}, label, 200});
    movie.push_back(std::make_shared<const Detections>(found));
  }
  std::vector<double> times(frames);
  std::iota(times.begin(), times.end(), 0);
  const Linked linked = linkMovie(movie, linkSettingsFor(movie, {1660, 1660}, times), {});
  const Lineage lineage(linked.movie, linked.links, {{1660, 1660}});
  ASSERT_EQ(lineage.tracks.size(), 1600);
  for (const Track& track : lineage.tracks)
    ASSERT_EQ(lineage.cell(track.visits.front()).label, lineage.cell(track.visits.back()).label);
}

}  // namespace
}  // namespace cellreel::test
