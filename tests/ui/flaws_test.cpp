#include <QLabel>

#include "tests/support/flawed_movie.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

class Flawed : public Window {
 protected:
  Flawed() {
    exportMovie(engines().cpu(), {flawedMovie(), {}, folder_ / "flawed.tif"});
    open(folder_ / "flawed.tif", loadRecipe("nuclei"));
  }
};

TEST_F(Flawed, ABlankFrameIsToldMarkedAndLeftOutOfTheFit) {
  awaitMessage("Blank, or nearly so: frame 5");
  command("Next Frame with a Warning");
  EXPECT_EQ(document().frame(), 5);
  press(Qt::Key_R);
  showPanel("Plots");
  waitUntil([&] { return results().current() && results().measures(); }, "the measures");
  EXPECT_THAT(results().measures()->frames.column("warning"), testing::ElementsAre(0, 0, 0, 0, 0, 1, 0, 0));
  EXPECT_TRUE(control<QLabel>("Fit").text().contains("frame 5"));
}

TEST_F(Flawed, PixelsWithoutSpecimenAreShownUntilTheUserKeepsThem) {
  awaitMessage("a filled border");
  ASSERT_NE(preview().picture()->leftOut, nullptr);
  EXPECT_EQ(preview().picture()->leftOut->size(), 1);
  command("Use All Pixels");
  settle();
  EXPECT_EQ(preview().picture()->leftOut, nullptr);
  EXPECT_TRUE(document().modified());
  EXPECT_TRUE(parseRecipe(jsonText(toJson(document().recipe())), {}).allPixels);
}

}  // namespace
}  // namespace cellreel::test
