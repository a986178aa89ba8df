#include <numeric>
#include <random>

#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "core/methods/tracking/assignment.hpp"
#include "core/results/movie_measures.hpp"
#include "tests/support/counted_movie.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(Assignment, CostsAsLittleAsTheBestOfAllChoices) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<std::vector<Option>> rows(5);
    for (auto& row : rows)
      for (int column = 0; column < 5; ++column)
        if (random() % 2 == 0) row.push_back({column, -1.0 - static_cast<double>(random() % 9)});
    const auto costOf = [&](const std::vector<int>& columns) {
      double total = 0;
      for (std::size_t row = 0; row < rows.size(); ++row)
        for (const Option option : rows[row]) total += option.column == columns[row] ? option.cost : 0;
      return total;
    };
    std::vector<int> order{0, 1, 2, 3, 4};
    double best = 0;
    do best = lesser(best, costOf(order));
    while (std::ranges::next_permutation(order).found);
    ASSERT_EQ(costOf(assignOptimally(rows, 5)), best);
  }
}

class Tracks : public OnBackend {
 protected:
  static MovieMeasures measure(const Source& source, const Recipe& recipe) {
    Lane lane(engine());
    return measureMovie(lane, bindRecipe(lane, source, recipe)).front();
  }
  static Recipe following() { return chain(R"({"type": "as_labels"}, {"type": "track"})"); }

  /// Disks of radius 6, by frame.
  static Source disks(const std::vector<std::vector<Point>>& centres) {
    Frames frames;
    for (const auto& own : centres)
      frames.push_back(makeFrame({160, 120}, PixelType::U16, [&](int x, int y) {
        return own.end() - std::ranges::find_if(
                               own, [&](Point centre) { return (Point{1.0 * x, 1.0 * y} - centre).length() <= 6; });
      }));
    return sourceOf(frames);
  }
};
CELLREEL_ON_BOTH_BACKENDS(Tracks);

TEST_P(Tracks, TheDemosTrueLabelsGiveItsLineage) {
  const auto demo = makeDemo("demo:nuclei");
  Frames truth;
  for (int frame = 0; frame < Demo::length; ++frame) {
    const Frame labels = demo->trueLabels(frame);
    truth.push_back(makeFrame(labels.size(), PixelType::U16, [&](int x, int y) { return labels.floats()(x, y); }));
  }
  const auto lineage = measure(sourceOf(truth), following()).lineage;
  std::set<u32> labels;
  for (const Track& track : lineage->tracks) {
    const u32 label = lineage->cell(track.visits.front()).label;
    EXPECT_TRUE(labels.insert(label).second) << label << " is broken";
    EXPECT_TRUE(std::ranges::all_of(track.visits, [&](Visit visit) { return lineage->cell(visit).label == label; }));
    EXPECT_EQ(track.parent != 0, track.first() > 0);
    // The demo numbers sisters one after the other.
    if (track.daughters.empty()) continue;
    const auto labelOf = [&](u32 id) {
      return static_cast<int>(lineage->cell(lineage->track(id).visits.front()).label);
    };
    EXPECT_EQ(std::abs(labelOf(track.daughters.at(0)) - labelOf(track.daughters.at(1))), 1);
  }
  const auto divisions = std::ranges::count(measure(Source(demo), loadRecipe("nuclei-tracking")).lineage->tracks, 2U,
                                            [](const Track& track) { return track.daughters.size(); });
  EXPECT_NEAR(divisions, (labels.size() - lineage->ids.front().size()) / 2.0, 6);
}

TEST_P(Tracks, GapsCloseAndDistantDaughtersFindTheirMother) {
  const Source source = disks({{{40, 40}, {110, 70}},
                               {{43, 40}, {110, 71}},
                               {{110, 70}},
                               {{49, 40}, {98, 70}, {122, 70}},
                               {{52, 40}, {97, 70}, {123, 70}}});
  const MovieMeasures measures = measure(source, following());
  EXPECT_THAT(measures.tracks.column("parent"), testing::ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(std::span(measures.tracks.values).subspan(measures.tracks.columns.size(), 8),
              testing::ElementsAre(2, 0, 0, 4, 4, 12, 12, 3));
  EXPECT_THAT(measures.tracks.column("family"), testing::ElementsAre(1, 2, 1, 1));
  EXPECT_THAT(measures.tracks.column("generation"), testing::ElementsAre(0, 0, 1, 1));
  EXPECT_EQ(process(engine(), source, following()).back().floats()(52, 40), 2);

  Recipe strict = following();
  strict.apply("track.gap=0");
  strict.apply("track.divisions=false");
  EXPECT_THAT(measure(source, strict).tracks.column("parent"), testing::AllOf(testing::Each(0), testing::SizeIs(4)));
}

TEST_P(Tracks, ACorrectionReadsOnlyItsOwnFrames) {
  const auto movie = std::make_shared<CountedMovie>(disks(std::vector<std::vector<Point>>(30, {{40, 40}})));
  const Source source(movie);
  Recipe recipe = following();
  Lane lane(engine());
  for (int frame = 1; frame < 30; frame += 2) {
    engine().cache().clear();
    engines().cpu().cache().clear();
    movie->reads = 0;
    recipe.markup.edits.push_back({EditKind::Break, frame, {{41, 40}}});
    bindRecipe(lane, source, recipe);
  }
  EXPECT_THAT(movie->reads.load(), testing::AnyOf(1, 2));
}

TEST(DetectionIndex, AFarReachOffersOnlyTheNearestCells) {
  std::vector<Detection> cells;
  for (int y = 0; y < 2000; y += 20)
    for (int x = 0; x < 2000; x += 20) cells.push_back({{1.0 * x, 1.0 * y}, static_cast<u32>(cells.size() + 1), 50});
  const std::vector<int> found = DetectionIndex(cells, {2000, 2000}).nearest({1, 2}, 4, 10000);
  EXPECT_THAT(found, testing::ElementsAre(0, 100, 1, 101));
}

TEST_P(Tracks, OneCellMayLieOverManyAndFramesMayBeEmpty) {
  const Frames frames{makeFrame({40, 40}, PixelType::U16, [](int x, int y) { return 1 + x / 4 + y / 4 * 10; }),
                      makeFrame({40, 40}, PixelType::U16, [](int, int) { return 7; }),
                      makeFrame({40, 40}, PixelType::U16, [](int, int) { return 0; })};
  const MovieMeasures measures = measure(sourceOf(frames), following());
  EXPECT_EQ(measures.lineage->detections[1]->overlaps.size(), 100);
  EXPECT_THAT(measures.frames.column("count"), testing::ElementsAre(100, 1, 0));
}

TEST_P(Tracks, MarkupReachesThresholdsMeasuresAndTracks) {
  // A bright bubble on the right would draw Otsu's level above the cell, and frame 1 is a flash.
  Frames frames;
  for (int frame = 0; frame < 3; ++frame)
    frames.push_back(makeFrame({100, 50}, PixelType::U16, [=](int x, int y) {
      return x >= 80 || frame == 1 ? 60000 : 100 + 50 * (x >= 20 + frame && x < 30 + frame && y >= 20 && y < 30);
    }));
  for (const std::string before : {"", R"({"type": "gaussian", "sigma": 0},)"})
    for (const std::string scope : {"frame", "smoothed", "movie"}) {
      Recipe recipe = chain(
          fmt::format(R"({}{{"type": "threshold", "scope": "{}"}}, {{"type": "label"}}, {{"type": "track", "gap": 0}})",
                      before, scope));
      recipe.markup = {{{false, {{50, 0}, {99, 0}, {99, 49}, {50, 49}}}}, {1}, {}};
      const MovieMeasures measures = measure(sourceOf(frames), recipe);
      EXPECT_THAT(measures.frames.column("confluence_percent"), testing::ElementsAre(4, testing::IsNan(), 4));
      EXPECT_THAT(measures.cells.column("corrected_mean_ch0"), testing::ElementsAre(50, 50));
      EXPECT_THAT(measures.tracks.column("displacement_px"), testing::ElementsAre(2));
    }
}

TEST_P(Tracks, BothBackendsMeasureAlike) {
  Recipe recipe = chain(
      R"({"type": "threshold", "method": "manual", "value": 800}, {"type": "label"}, {"type": "ring"}, {"type": "track"})");
  recipe.markup.edits = {{EditKind::Paint, 1, {{50, 50}, {70, 50}}, 0, 3}};
  const Source source(makeDemo("demo:nuclei", {200, 150}));
  Lane lane(engines().cpu(), {Priority::Interactive, CachePolicy::Bypass, false});
  const MovieMeasures expected =
      measureMovie(lane, bindRecipe(lane, Source(makeDemo("demo:nuclei", {200, 150})), recipe)).front();
  EXPECT_EQ(measure(source, recipe).cells.csv(), expected.cells.csv());
  EXPECT_GT(expected.cells.rowCount(), Demo::length);
}

TEST_P(Tracks, NoImageLeavesTheGpuForATable) {
  const std::size_t before = engine().backend().downloads().imageBytes;
  EXPECT_GT(
      measure(Source(makeDemo("demo:nuclei", {200, 150})), withoutTheNetwork("nuclear-reporter")).cells.rowCount(), 0);
  EXPECT_EQ(engine().backend().downloads().imageBytes, before);
}

}  // namespace
}  // namespace cellreel::test
