#include <QComboBox>
#include <QListWidget>
#include <QMenuBar>

#include "tests/ui/window_fixture.hpp"
#include "ui/recipe/gallery.hpp"

namespace cellreel::test {
namespace {

TEST_F(Window, AnEmptyWindowOffersTheDemosAndTheGalleryAnswersEachQuestion) {
  click("Dividing Nuclei");
  settle();
  EXPECT_EQ(document().movie().location, "demo:nuclei");
  auto& gallery = control<QListWidget>("Questions");
  waitUntil([&] { return part<ui::Gallery>().thumbnailCount() == gallery.count(); }, "the thumbnails");
  click(*gallery.viewport(), gallery.visualItemRect(gallery.item(0)).center());
  EXPECT_EQ(document().recipe().stages, loadRecipe("cells").stages);
}

TEST_F(Window, MoviesOpenByShortcutDropAndTheRecentList) {
  const std::string first = squareMovie("one & <b>ünë.tif");
  press(QKeySequence::Open);
  answerFileDialog(first);
  settle();
  EXPECT_EQ(document().frameCount(), 12);
  drop(squareMovie());
  settle();
  EXPECT_EQ(document().movie().location, folder_ / "square.tif");
  command("Open Recent");
  press(Qt::Key_Down);
  press(Qt::Key_Return);
  settle();
  EXPECT_EQ(document().movie().location, first);
}

TEST_F(Window, BadFilesAreExplainedAndLeaveTheWork) {
  open(squareMovie(), smoothAndCut());
  writeTextFile(folder_ / "notes.tif", "not a picture");
  writeTextFile(folder_ / "bad.json", R"({"stages": [{"type": "blurr"}]})");
  drop(folder_ / "notes.tif");
  awaitMessage("notes.tif");
  drop(folder_ / "bad.json");
  awaitMessage("blurr");
  settle();
  EXPECT_EQ(document().frameCount(), 12);
  EXPECT_EQ(document().recipe().stages, smoothAndCut().stages);
}

TEST_F(Window, AxesAndCalibrationCanBeCorrectedAndAPartChosen) {
  open(squareMovie());
  showPanel("Movie");
  enter("Pixel size, µm", "0,5");
  EXPECT_FALSE(document().calibration().pixelSizeUm);
  enter("Pixel size, µm", "0.5");
  enter("Interval, s", "30");
  fill("Channels", "2");
  // The movie opens again while the next field is being typed in.
  document().openMovie(document().wantedMovie());
  settle();
  press(Qt::Key_Return);
  enter("Slices", "3");
  settle();
  EXPECT_EQ(document().calibration(), (Calibration{0.5, 30}));
  EXPECT_EQ(document().frameCount(), 2);
  choose("Channel", "channel 1");
  click(control("Slice"), {control("Slice").width() - 2, control("Slice").height() / 2});
  settle();
  // Plane 5 has its square from 20 to 29.
  EXPECT_EQ(colourAt(19, 25), QColor(Qt::black));
  EXPECT_EQ(colourAt(29, 25), QColor(Qt::white));
  choose("Depth", "z max");
  settle();
  EXPECT_EQ(colourAt(12, 25), QColor(Qt::white));

  showPanel("Layers");
  click("Composite");
  settle();
  EXPECT_EQ(colourAt(10, 25), QColor(0, 255, 0));
  EXPECT_EQ(colourAt(29, 25), QColor(255, 0, 255));
  click("Show channel 1");
  EXPECT_EQ(colourAt(29, 25), QColor(Qt::black));
  EXPECT_EQ(colourAt(10, 25), QColor(0, 255, 0));
}

TEST_F(Window, AnotherMovieOpensInMidComputation) {
  preview().setBackend(BackendChoice::Cpu);
  document().useRecipe(slowRecipe());
  window().files().open("demo:sheet");
  waitUntil([&] { return document().hasMovie(); }, "the movie");
  drop(squareMovie());
  settle();
  EXPECT_EQ(preview().picture()->framing.size, (Size{64, 48}));
}

TEST_F(Window, ItClosesInMidComputation) {
  open("demo:sheet");
  document().useRecipe(slowRecipe());
  press(Qt::Key_End);
  press(QKeySequence("Ctrl+Q"));
  EXPECT_FALSE(window().isVisible());
}

}  // namespace
}  // namespace cellreel::test
