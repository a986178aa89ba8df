#include <QLabel>

#include "tests/ui/window_fixture.hpp"
#include "ui/common/histogram_view.hpp"

namespace cellreel::test {
namespace {

bool isGrey(QColor colour) {
  return colour.red() == colour.green() && colour.green() == colour.blue();
}

TEST_F(Window, TheViewZoomsAtTheCursorPansAndFits) {
  open(squareMovie());
  const ui::Placement fitted = view().placement();
  const QPoint corner = pointOf(10, 20);
  wheel(view(), corner, 3);
  EXPECT_GT(view().placement().camera.zoom, 1.9 * fitted.camera.zoom);
  EXPECT_LE((pointOf(10, 20) - corner).manhattanLength(), 4);
  const QPoint before = pointOf(10, 20);
  drag(view(), {200, 200}, {160, 176});
  EXPECT_LE((pointOf(10, 20) - before + QPoint(40, 24)).manhattanLength(), 2);
  press(Qt::Key_1);
  EXPECT_EQ(view().placement().camera.zoom, 1);
  EXPECT_EQ(view().placement().covered({64, 48}).size(), QSize(64, 48));
  press(Qt::Key_F);
  EXPECT_EQ(view().placement().camera, fitted.camera);
  EXPECT_EQ(view().grabFramebuffer().size(), fitted.viewport);
}

TEST_F(Window, MagnifiedPixelsAreSharp) {
  open(squareMovie());
  const QImage image = view().grabFramebuffer();
  const double ratio = view().devicePixelRatioF();
  int white = 0;
  for (int x = qRound(pointOf(5, 25).x() * ratio); x < pointOf(25, 25).x() * ratio; ++x) {
    const int level = image.pixelColor(x, qRound(pointOf(0, 25).y() * ratio)).red();
    EXPECT_TRUE(level == 0 || level == 255) << level;
    white += level / 255;
  }
  EXPECT_NEAR(white, 10 * view().placement().camera.zoom, 1);
}

TEST_F(Window, FineDetailAveragesOutWhenReduced) {
  const Frame stripes = makeFrame({1500, 1500}, PixelType::U16, [](int x, int /*y*/) { return x % 2 * 1000; });
  exportMovie(engines().cpu(), {sourceOf({stripes}), {}, folder_ / "stripes.tif"});
  open(folder_ / "stripes.tif");
  view().zoomTo(0.13);
  for (int x = 300; x < 1200; x += 97) EXPECT_NEAR(colourAt(x, 700).red(), 128, 20);
}

TEST_F(Window, ContrastGammaAndColourMapChangeTheDisplay) {
  open(squareMovie());
  enter("White level", "5000");
  EXPECT_NEAR(colourAt(15, 25).red(), 128, 1);
  click(control("Gamma"), {control("Gamma").width() - 3, control("Gamma").height() / 2});
  const double gamma = document().view().layers.begin()->second.gamma;
  EXPECT_GT(gamma, 1);
  EXPECT_NEAR(colourAt(15, 25).red(), 255 * std::pow(0.5, gamma), 1.5);
  click("Auto contrast");
  choose("Colour map", "green");
  EXPECT_EQ(colourAt(15, 25), QColor(0, 255, 0));
  settle();
  auto& histogram = control<ui::HistogramView>("Contrast histogram");
  drag(histogram, {qRound(histogram.xOf(1000)), 20}, {qRound(histogram.xOf(2000)), 20});
  EXPECT_NEAR(document().view().layers.begin()->second.contrast.value_or(Contrast()).low, 2000, 30);
}

TEST_F(Window, MasksShowAsOutlineOrFillBesideTheRawFrame) {
  open(squareMovie(), smoothAndCut());
  EXPECT_TRUE(isGrey(colourAt(15, 25)));
  choose("Overlay style", "fill");
  const QColor filled = colourAt(15, 25);
  EXPECT_FALSE(isGrey(filled));
  EXPECT_TRUE(isGrey(colourAt(25, 25)));
  click(control("Overlay opacity"), {control("Overlay opacity").width() / 3, control("Overlay opacity").height() / 2});
  EXPECT_NE(colourAt(15, 25), filled);
  click("Before/After");
  EXPECT_TRUE(isGrey(colourAt(15, 28)));
  drag(view(), {view().width() / 2, 50}, {pointOf(4, 0).x(), 50});
  EXPECT_FALSE(isGrey(colourAt(15, 28)));
}

TEST_F(Window, TheStatusBarTellsWhatIsUnderTheCursor) {
  open(squareMovie(), smoothAndCut());
  hover(view(), pointOf(15, 25));
  auto& label = control<QLabel>("Under the cursor");
  waitUntil([&] { return label.text().startsWith("x 15"); }, "the probe");
  EXPECT_EQ(label.text().simplified(), "x 15, y 25 raw 3000 in the mask");
}

TEST_F(Window, ScaleBarAndTimeStampCanBeSwitchedOff) {
  open(squareMovie());
  const QImage both = view().grabFramebuffer();
  click("Scale Bar");
  const QImage stamped = view().grabFramebuffer();
  click("Time Stamp");
  EXPECT_NE(both, stamped);
  EXPECT_NE(stamped, view().grabFramebuffer());
  EXPECT_EQ(ui::roundLengthBelow(73), 50);
}

TEST_F(Window, InteropShowsWhatAnUploadShows) {
  CELLREEL_NEED_GPU();
  open("demo:sheet", loadRecipe("spatiotemporal"));
  for (int stage = -1; stage < 5; ++stage) {
    document().selectStage(stage);
    const auto grab = [&](bool interop) {
      preview().setLimits({interop, 4096});
      settle();
      EXPECT_EQ(control<QLabel>("Display path").text().contains("interop"), interop);
      return view().grabFramebuffer();
    };
    EXPECT_EQ(grab(true), grab(false)) << stage;
  }
}

TEST_F(Window, PlaybackCopiesNoImageBack) {
  CELLREEL_NEED_GPU();
  open("demo:sheet", loadRecipe("spatiotemporal"));
  ASSERT_TRUE(preview().limits().takesDeviceFrames);
  const Backend& gpu = engines().requireGpu().backend();
  const std::size_t before = gpu.downloads().imageBytes;
  press(Qt::Key_Space);
  waitUntil([&] { return document().frame() >= 30; }, "playback");
  EXPECT_EQ(gpu.downloads().imageBytes, before);
}

}  // namespace
}  // namespace cellreel::test
