#include <QClipboard>
#include <QLabel>
#include <QPushButton>

#include "tests/support/cli.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

Frames framesIn(const std::string& path) {
  return framesOf(Source(openMovie(path)));
}

TEST_F(Window, TheExportEqualsThePreviewAndTheCopiedCommand) {
  open(squareMovie("it's a square.tif"), smoothAndCut());
  document().edit([](Recipe& recipe) { recipe.apply("median.radius=2"); });
  press(QKeySequence("Ctrl+E"));
  fill("First frame", "3");
  fill("File", ui::qt(folder_ / "masks"));
  click("Copy as command");
  click("Export");
  awaitMessage("Exported");
  const Frames exported = framesIn(folder_ / "masks.tif");
  ASSERT_EQ(exported.size(), 9);
  document().setFrame(3);
  preview().setLimits({});
  settle();
  EXPECT_TRUE(matches(exported[0], preview().picture()->result.value_or(Layer()).shown[0]));
  std::filesystem::remove(folder_ / "masks.tif");
  const Outcome outcome = shell(QApplication::clipboard()->text().toStdString());
  ASSERT_EQ(outcome.status, 0) << outcome.messages;
  EXPECT_TRUE(matches(framesIn(folder_ / "masks.tif"), exported));
}

TEST_F(Window, ManyCorrectionsLeaveTheCopiedCommandShort) {
  open(squareMovie(), smoothAndCut());
  document().edit([](Recipe& recipe) {
    for (int frame = 11; frame < 2000; ++frame) recipe.markup.badFrames.insert(frame);
  });
  press(QKeySequence("Ctrl+E"));
  fill("File", ui::qt(folder_ / "masks"));
  click("Copy as command");
  const std::string line = QApplication::clipboard()->text().toStdString();
  EXPECT_LT(line.size(), 500);
  ASSERT_EQ(shell(line).status, 0);
  EXPECT_FALSE(openMovie(folder_ / "masks.tif")->has({11, 0, 0}));
}

TEST_F(Window, TheFramesAsRecordedHoldAllChannelsAndSlices) {
  MovieChoice movie{squareMovie()};
  movie.options.stackChannels = 2;
  movie.options.stackSlices = 3;
  document().openMovie(movie);
  waitUntil([&] { return document().hasMovie(); }, "the movie");
  press(QKeySequence("Ctrl+E"));
  choose("What", "The frames as recorded");
  fill("File", ui::qt(folder_ / "all.ome.tif"));
  click("Export");
  awaitMessage("Exported");
  const MovieInfo info = openMovie(folder_ / "all.ome.tif")->info();
  EXPECT_EQ(std::tuple(info.frames, info.channels, info.slices), std::tuple(2, 2, 3));
}

TEST_F(Window, TheCommandLineWritesTheSameMasksOfARealMovie) {
  CELLREEL_NEED_DATA();
  const std::string movie = (dataFolder() / "movies/epithelium/images").string();
  open(movie, loadRecipe("spatiotemporal"));
  click("Export");
  fill("Last frame", "2");
  fill("File", ui::qt(folder_ / "window.ome.tif"));
  click("Export");
  awaitMessage("Exported");
  ASSERT_EQ(shell(cliLine({"run", movie, "--recipe", "spatiotemporal", "--frames", "0:2", "--out", "masks.tif"}),
                  folder_.path())
                .status,
            0);
  EXPECT_TRUE(matches(framesIn(folder_ / "window.ome.tif"), framesIn(folder_ / "masks.tif")));
}

TEST_F(Window, AnExportRunsBesideScrubbingAndCanBeCancelled) {
  preview().setBackend(BackendChoice::Cpu);
  open("demo:sheet", slowRecipe());
  press(QKeySequence("Ctrl+E"));
  fill("File", ui::qt(folder_ / "slow.tif"));
  click("Export");
  press(Qt::Key_End);
  waitUntil(
      [&] { return preview().picture()->frame == 59 && control<QLabel>("Export status").text().contains("left"); },
      "the last frame and the time left");
  click("Cancel the export");
  awaitMessage("cancelled");
  EXPECT_THAT(folder_.names(), testing::IsEmpty());
}

TEST_F(Window, AnExportWarnsBeforeReplacingAndNeverReplacesTheMovie) {
  open(squareMovie(), smoothAndCut());
  const Frames before = framesIn(folder_ / "square.tif");
  press(QKeySequence("Ctrl+E"));
  fill("File", ui::qt(folder_ / "nowhere/masks.tif"));
  EXPECT_FALSE(control("Export").isEnabled());
  fill("File", ui::qt(folder_ / "square.tif"));
  EXPECT_EQ(control<QPushButton>("Export").text(), "Replace");
  click("Export");
  awaitMessage("Nothing was exported");
  EXPECT_TRUE(matches(framesIn(folder_ / "square.tif"), before));
}

TEST_F(Window, TheViewIsSavedAsAPicture) {
  open(squareMovie(), smoothAndCut());
  choose("Overlay style", "fill");
  press(QKeySequence("Ctrl+E"));
  choose("What", "A picture");
  click("Export");
  awaitMessage("Exported");
  const QImage picture(ui::qt(folder_ / "square-view.png"));
  ASSERT_EQ(picture.size(), QSize(640, 480));
  EXPECT_EQ(picture.pixelColor(155, 255), colourAt(15, 25));
  EXPECT_EQ(picture.pixelColor(620, 462), QColor(Qt::white)) << "the scale bar";
}

TEST_F(Window, TheViewIsSavedAsAVideo) {
  open(squareMovie(), smoothAndCut());
  press(QKeySequence("Ctrl+E"));
  choose("What", "A video");
  choose("Format", "AVI");
  click("Export");
  awaitMessage("Exported");
  const std::string video = readTextFile(folder_ / "square-view.avi", "video", 1 << 24);
  // The main header holds the frame count, width and height.
  std::array<u32, 12> header{};
  std::memcpy(header.data(), &video.at(video.find("avih")), sizeof header);
  EXPECT_THAT((std::array{header[6], header[10], header[11]}), testing::ElementsAre(12, 640, 480));
}

}  // namespace
}  // namespace cellreel::test
