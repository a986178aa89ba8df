#include <qcustomplot.h>
#include <QTableView>
#include <QTest>
#include <QTreeWidget>

#include "core/formats/demo/demo.hpp"
#include "core/formats/open_movie.hpp"
#include "core/formats/roi/shape_files.hpp"
#include "tests/support/cli.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/results/cell_plot.hpp"
#include "ui/stills/still_dialog.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

/// Everyday jobs, each from the empty window with mouse and keys alone.
class Errand : public Window {
 protected:
  void find(const QString& words) {
    press(QKeySequence::Find);
    typeText(words);
    press(Qt::Key_Return);
  }

  /// A small copy, so that the jobs are quick.
  std::string copyOfDemo(const std::string& name, Size size, int frames) {
    ExportRequest request{Source(makeDemo(name, size)), {}, folder_ / "movie.ome.tif", FrameRange{0, frames - 1}};
    request.allChannels = true;
    exportMovie(engines().cpu(), request);
    return request.path.string();
  }
};

TEST_F(Errand, CountFociInEachNucleusAndGateOutTheDimCells) {
  drop(copyOfDemo("demo:foci", {384, 288}, 3));
  settle();
  find("foci");
  find("gate the cells");
  const MovieMeasures all = measured();
  ASSERT_EQ(all.id, "nuclei");
  const std::vector<double> brightness = all.cells.column("corrected_mean_ch0");
  const std::size_t withTheirFoci = all.cells.rowCount();

  auto& histogram = control<ui::CellPlot>("Histogram");
  drag(histogram, histogram.pointOf(650, 0), {2, histogram.height() / 2});
  ASSERT_TRUE(results().marked());
  const std::size_t dim = std::ranges::count(*results().marked(), true);
  EXPECT_NEAR(dim, std::ranges::count_if(brightness, [](double value) { return value < 650; }), 3);
  click("Drop these");

  const MovieMeasures& bright = measured();
  EXPECT_EQ(bright.cells.rowCount(), withTheirFoci - dim);
  EXPECT_GT(std::ranges::min(bright.cells.column("corrected_mean_ch0")), 640);
  EXPECT_GT(std::ranges::max(bright.cells.column("foci_count")), 2);
  EXPECT_TRUE(document().recipe().stages.back().arguments.is("x_min", "any")) << "dimmer cells of other movies go too";

  command("Save Recipe…");
  answerFileDialog(folder_ / "bright.json");
  ASSERT_EQ(
      shell("cellreel-cli batch movie.ome.tif --recipe bright.json --out plate --backend cpu", folder_.path()).status,
      0);
  EXPECT_EQ(std::ranges::count(readTextFile(folder_ / "plate/cells.csv", "table", 1 << 24), '\n'),
            bright.cells.rowCount() + 1);
}

TEST_F(Errand, PlotThreeRegionsOverTimeAndDrawAKymograph) {
  drop(squareMovie());
  settle();
  click("Rectangle");
  drag(view(), pointOf(10, 21), pointOf(14, 26));
  settle();
  click("Ellipse");
  drag(view(), pointOf(33, 22), pointOf(38, 27));
  click("Polygon");
  for (const auto& [x, y] : {std::pair{5, 36}, {25, 36}, {15, 44}}) click(view(), pointOf(x, y));
  press(Qt::Key_Return);

  auto& traces = control<QCustomPlot>("Traces");
  waitUntil([&] { return traces.graphCount() == 3; }, "the traces");
  const auto valueOfTrace = [&](int trace, int frame) { return traces.graph(trace)->dataMainValue(frame); };
  EXPECT_THAT((std::array{valueOfTrace(0, 0), valueOfTrace(0, 11), valueOfTrace(1, 0), valueOfTrace(1, 11),
                          valueOfTrace(2, 5)}),
              testing::ElementsAre(3000, 1000, 1000, 3000, 1000));
  click("ΔF/F");
  EXPECT_EQ(valueOfTrace(1, 11), 2);

  auto& list = control<QTreeWidget>("Regions");
  list.topLevelItem(2)->setText(0, "=outside");
  waitUntil([&] { return traces.graph(2)->name() == "=outside"; }, "the name");
  click("Save Traces");
  answerFileDialog(folder_ / "traces.csv");
  EXPECT_THAT(readTextFile(folder_ / "traces.csv", "table", 1 << 20),
              testing::StartsWith("frame,rectangle 1,ellipse 1,'=outside\n0,0,0,0\n"));

  click("Line");
  drag(view(), pointOf(2, 25), pointOf(60, 25));
  waitUntil(
      [&] {
        return control("Save kymograph…").isEnabled() && control<QCustomPlot>("Kymograph").plottable()->visible();
      },
      "the kymograph");
  EXPECT_GE(control<QCustomPlot>("Line profile").graph()->dataCount(), 58);
  click("Save kymograph…");
  answerFileDialog(folder_ / "kymograph.tif");
  const Frame kymograph = Source(openMovie(folder_ / "kymograph.tif")).read(0);
  EXPECT_EQ(kymograph.height(), 12);
  for (int frame = 0; frame < 12; ++frame) {
    EXPECT_EQ(kymograph.floats()(12 + 2 * frame, frame), 3000);
    EXPECT_EQ(kymograph.floats()(5 + 2 * frame, frame), 1000);
  }

  click("Export regions");
  answerFileDialog(folder_ / "RoiSet.zip");
  click("Import regions");
  answerFileDialog(folder_ / "RoiSet.zip");
  EXPECT_EQ(document().recipe().markup.shapes.size(), 8);
  EXPECT_EQ(document().recipe().markup.shapes[4].points, document().recipe().markup.shapes[0].points);
}

TEST_F(Errand, TrackMendTheFiveMostDoubtfulLinksAndColourBySpeed) {
  // Six cells in rows, each faster than the one above. The lower five jump in one frame each, which breaks their
  // tracks.
  Frames frames;
  for (int frame = 0; frame < 12; ++frame)
    frames.push_back(makeFrame({420, 480}, PixelType::U16, [=](int x, int y) {
      const int cell = y / 80;
      const int jump = cell > 0 && frame >= 2 + cell ? 110 : 0;
      return (std::hypot(x - 60 - (1 + cell) * frame - jump, y % 80 - 40) < 8 ? 3000 : 1000) +
             static_cast<int>(mixBits(x + 999 * y + frame) % 40);
    }));
  exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / "cells.tif"});
  drop(folder_ / "cells.tif");
  settle();
  find("nuclei-tracking");
  press(Qt::Key_R);
  ASSERT_EQ(measured().tracks.rowCount(), 11);

  press(Qt::Key_N);
  for (int mended = 0; mended < 5; ++mended) {
    ASSERT_THAT(control<QLabel>("Hint").text().toStdString(), HasSubstr("starts nearby"));
    press(Qt::Key_V);
  }
  EXPECT_EQ(measured().tracks.rowCount(), 6);

  press(Qt::Key_Escape);
  press(Qt::Key_Home);
  press(Qt::Key_F);
  choose("Overlay colour", "speed");
  choose("Overlay style", "fill");
  press(Qt::Key_R);
  measured();
  const QColor slowest = colourAt(60, 40);
  const QColor fast = colourAt(60, 360);
  EXPECT_GT(slowest.blue(), slowest.red() + 100);
  EXPECT_GT(fast.red(), fast.blue() + 100);
  EXPECT_EQ(control<QLineEdit>("Lowest value").text(), "1");
}

TEST_F(Errand, DeleteAWholeTrackAndMakeNoBreakWhereOneStarts) {
  open(squareMovie(), chain(R"({"type": "threshold"}, {"type": "label"}, {"type": "track"})"));
  press(Qt::Key_R);
  ASSERT_EQ(measured().cells.rowCount(), 12);
  press(Qt::Key_K);
  click(view(), pointOf(15, 25));
  EXPECT_THAT(control<QLabel>("Hint").text().toStdString(), HasSubstr("starts here already"));
  EXPECT_TRUE(document().recipe().markup.edits.empty());
  press(Qt::Key_D);
  QTest::mouseClick(window().windowHandle(), Qt::LeftButton, Qt::ShiftModifier,
                    view().mapTo(&window(), pointOf(15, 25)));
  EXPECT_EQ(measured().cells.rowCount(), 0);
}

TEST_F(Errand, MakeATwoColourMontageWithAScaleBar) {
  drop(copyOfDemo("demo:foci", {320, 240}, 7));
  settle();
  click("Adjust 0: DNA");
  settle();
  choose("Colour map", "green");
  click("Show 1: Actin");
  find("montage");
  fill("Time points", "3");
  choose("Channels", "each, and merged");
  auto& dialog = part<ui::StillDialog>();
  const auto made = [&] {
    waitUntil([&] { return !dialog.image().isNull(); }, "the montage");
    return dialog.image();
  };
  made();
  click("Save…");
  answerFileDialog(folder_ / "montage.png");
  const QImage montage(QString::fromStdString(folder_ / "montage.png"));
  constexpr int gap = 9;
  ASSERT_EQ(montage.size(), QSize(3 * 480 + 2 * gap, 3 * 360 + 2 * gap));
  const auto meanColourOfRow = [&](int row) {
    return montage.copy(500, row * (360 + gap) + 80, 440, 200)
        .scaled(1, 1, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
        .pixelColor(0, 0);
  };
  EXPECT_TRUE(meanColourOfRow(0).green() > 5 && meanColourOfRow(0).red() == 0);
  EXPECT_TRUE(meanColourOfRow(1).red() > 2 && meanColourOfRow(1).green() == 0);
  EXPECT_NEAR(meanColourOfRow(2).green(), meanColourOfRow(0).green(), 1);
  EXPECT_NEAR(meanColourOfRow(2).red(), meanColourOfRow(1).red(), 1);

  // The bar is the only pure white in the last tile's corner: 10 µm at 0.33 µm and 1.5 px for each pixel.
  int longest = 0;
  for (int y = montage.height() - 60; y < montage.height(); ++y)
    for (int x = montage.width() - 200, run = 0; x < montage.width(); ++x)
      longest = greater(longest, run = montage.pixel(x, y) == 0xFFFFFFFF ? run + 1 : 0);
  EXPECT_NEAR(longest, 10 / 0.33 * 1.5, 2);
}

}  // namespace
}  // namespace cellreel::test
