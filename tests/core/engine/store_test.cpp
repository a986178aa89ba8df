#include "core/base/store.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/export/export.hpp"
#include "tests/support/counted_movie.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(Store, ItKeepsWithinItsBudgetAndDropsTheOldest) {
  const TemporaryFolder folder;
  constexpr std::size_t budget = 400'000;
  Store store(folder.path(), budget, "a");
  for (int entry = 0; entry < 100; ++entry) store.write(keyOf(entry), std::string(20'000, 'x'));
  std::size_t bytes = 0;
  for (const Path& file : filesUnder(folder.path())) bytes += std::filesystem::file_size(file);
  EXPECT_LE(bytes, budget);
  EXPECT_FALSE(store.read(keyOf(0)));
  EXPECT_TRUE(store.read(keyOf(99)));
  EXPECT_FALSE(Store(folder.path(), budget, "another program").read(keyOf(99)));
}

TEST(Store, ADamagedEntryIsAbsentAndAFolderThatCannotBeWrittenDoesNoHarm) {
  const TemporaryFolder folder;
  Store store(folder.path(), 1 << 20, "a");
  store.write(keyOf(1), "some bytes");
  const Path entry = *filesUnder(folder.path()).begin();
  std::filesystem::resize_file(entry, std::filesystem::file_size(entry) - 1);
  EXPECT_FALSE(store.read(keyOf(1)));
  Store nowhere(entry / "below a file", 1 << 20, "a");
  nowhere.write(keyOf(1), "some bytes");
  EXPECT_FALSE(nowhere.read(keyOf(1)));
}

TEST(Store, ALaterRunReusesItsPassesUntilTheMovieOrTheRecipeChanges) {
  constexpr int length = 30;
  const TemporaryFolder folder;
  const auto writeMovie = [&](int step) {
    Frames frames;
    for (int frame = 0; frame < length; ++frame)
      frames.push_back(makeFrame({96, 64}, PixelType::U16, [=](int x, int y) {
        return std::hypot(x - 20 - step * frame, y - 20) < 6 || std::hypot(x - 30 - step * frame, y - 45) < 8 ? 900
                                                                                                              : 100;
      }));
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder / "movie.tif", {}, true});
  };
  Recipe recipe =
      chain(R"({"type": "register", "metric": "phase"}, {"type": "threshold", "method": "manual", "value": 500},
                           {"type": "label"}, {"type": "track"})");
  recipe.markup.edits = {{EditKind::Break, 5, {{20, 20}}}};
  const auto run = [&] {
    Engines fresh([] { return GpuProbe(); }, {0, 0, 0, std::make_shared<Store>(folder / "passes", 1 << 24, "a")});
    const auto movie = std::make_shared<CountedMovie>(Source(openMovie(folder / "movie.tif")));
    Lane lane(fresh.cpu());
    const MovieMeasures measures =
        measureMovie(lane, bindRecipe(lane, Source(movie, {}, keyOf("plainly")), recipe)).front();
    return std::pair(measures.cells.csv() + measures.tracks.csv(), movie->reads.load());
  };

  writeMovie(1);
  const auto [tables, framesRead] = run();
  EXPECT_GE(framesRead, length);
  EXPECT_THAT(run(), testing::Pair(tables, testing::Le(8)));
  recipe.apply("threshold.value=800");
  EXPECT_GE(run().second, length);
  writeMovie(2);
  EXPECT_GE(run().second, length);
}

}  // namespace
}  // namespace cellreel::test
