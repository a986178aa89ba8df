#include "tests/support/flawed_movie.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

TEST_F(Window, FollowingGrowsThePlotWarnsAndEndsInTheFullResults) {
  const Frames frames = framesOf(flawedMovie());
  const auto record = [&](int frame) {
    exportMovie(engines().cpu(), {sourceOf({frames[frame]}), {}, folder_ / fmt::format("t{}.tif", frame)});
  };
  const auto awaitRows = [&](std::size_t rows) {
    waitUntil([&] { return results().measures() && results().measures()->frames.rowCount() == rows; }, "the plot");
  };
  for (int frame = 0; frame < 3; ++frame) record(frame);
  open(folder_.path().string(), loadRecipe("nuclei-tracking"));
  command("Follow");
  awaitRows(3);
  for (int frame = 3; frame < 7; ++frame) record(frame);
  awaitMessage("Blank, or nearly so: frame 5");
  awaitRows(7);
  EXPECT_EQ(document().frame(), 6);
  EXPECT_EQ(results().measures()->frames.column("count").back(), 20);
  EXPECT_EQ(results().measures()->tracks.rowCount(), 0);

  document().setFrame(1);
  record(7);
  awaitRows(8);
  EXPECT_EQ(document().frame(), 1);
  command("Follow");
  waitUntil([&] { return !document().opening(); }, "the movie");
  EXPECT_EQ(measured().frames.rowCount(), 8);
  EXPECT_EQ(measured().tracks.rowCount(), 20);
}

TEST_F(Window, AnotherMovieEndsFollowing) {
  open(squareMovie(), smoothAndCut());
  command("Follow");
  ASSERT_TRUE(document().following());
  open(squareMovie("other.tif"), smoothAndCut());
  EXPECT_FALSE(document().following());
}

}  // namespace
}  // namespace cellreel::test
