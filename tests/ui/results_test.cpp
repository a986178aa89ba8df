#include <qcustomplot.h>

#include <QClipboard>
#include <QTableView>
#include <QTest>

#include "core/formats/open_movie.hpp"
#include "tests/support/cli.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/results/cell_plot.hpp"
#include "ui/results/close_ups.hpp"
#include "ui/results/lineage_view.hpp"

namespace cellreel::test {
namespace {

/// Eight frames of 128 × 96 with squares ten pixels wide: one moves right from (20, 20), a larger one stands at
/// (60, 60), and one at (100, 30) appears in frame 4. Those are their middles.
class Cells : public Window {
 protected:
  Cells() {
    Frames frames;
    for (int frame = 0; frame < 8; ++frame)
      frames.push_back(makeFrame({128, 96}, PixelType::U16, [=](int x, int y) {
        const auto near = [&](int left, int top, int reach) {
          return std::abs(x - left) <= reach && std::abs(y - top) <= reach;
        };
        return near(20 + 2 * frame, 20, 5) || near(60, 60, 7) || (frame >= 4 && near(100, 30, 5)) ? 3000 : 1000;
      }));
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / "cells.tif"});
    open(folder_ / "cells.tif",
         chain(R"({"type": "threshold", "method": "manual", "value": 2000}, {"type": "label"}, {"type": "track"})"));
    press(Qt::Key_R);
    showPanel("Plots");
    measured();
  }

  double countIn(int frame) { return measured().frames.column("count").at(frame); }
  u32 trackAt(int frame, int x, int y) {
    return measured().labelIn(measured().rowNearest(frame, {1.0 * x, 1.0 * y}).value());
  }
  void clickCell(int frame, int x, int y) {
    document().setFrame(frame);
    settle();
    click(view(), pointOf(x, y));
  }
};

TEST_F(Cells, MeasuresOfAnEarlierChainGoOnceNobodyLooks) {
  press(Qt::Key_R);
  document().edit([](Recipe& recipe) { recipe.apply("threshold.value=5000"); });
  waitUntil([&] { return results().current(); }, "the results");
  EXPECT_EQ(results().measures(), nullptr);
}

TEST_F(Cells, APlotGoesToItsFrameAndSaves) {
  auto& plot = control<QCustomPlot>("Plot over time");
  EXPECT_EQ(plot.graph(0)->dataMainValue(7), 3);
  click(plot, {qRound(plot.xAxis->coordToPixel(5)), plot.height() / 2});
  EXPECT_EQ(document().frame(), 5);
  EXPECT_TRUE(control<QLabel>("Fit").text().startsWith("Doubles"));
  enter("Last frame of the fit", "3");
  EXPECT_TRUE(control<QLabel>("Fit").text().startsWith("There is no clear growth"));
  for (const auto& [name, start] :
       {std::pair{"a.csv", "frame,count\n0,2\n"}, {"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}}) {
    click("Save Plot over time");
    answerFileDialog(folder_ / name);
    EXPECT_THAT(readTextFile(folder_ / name, "plot", 1 << 24), testing::StartsWith(start));
  }
}

TEST_F(Cells, TheTableAndTheViewSelectEachOther) {
  showPanel("Table");
  auto& table = control<QTableView>("Table");
  clickCell(2, 60, 60);
  waitUntil([&] { return table.currentIndex().row() == 1; }, "the row");
  table.sortByColumn(static_cast<int>(measured().cells.indexOf("area_px2")), Qt::DescendingOrder);
  EXPECT_EQ(table.currentIndex().row(), 0);

  view().zoomTo(8);
  click(*table.viewport(), table.visualRect(table.model()->index(1, 0)).center());
  EXPECT_EQ(results().selection().label(), trackAt(2, 24, 20));
  document().setFrame(6);
  EXPECT_EQ(document().view().camera.value().centreX, 24.5) << "the view stays still for a short way";
  view().zoomTo(16);
  document().setFrame(7);
  EXPECT_EQ(document().view().camera.value().centreX, 34.5) << "the view follows the cell";
  showPanel("Cell");
  EXPECT_EQ(control<QCustomPlot>("The cell over time").graph(0)->dataCount(), 8);
}

TEST_F(Cells, TailsLieBehindMovingCells) {
  showPanel("Layers");
  press(Qt::Key_End);
  settle();
  const QImage withTails = view().grabFramebuffer();
  enter("Tail length", "0");
  const QRect behind(pointOf(21, 19), pointOf(26, 21));
  EXPECT_NE(withTails.copy(behind), view().grabFramebuffer().copy(behind));
}

TEST_F(Cells, CellsAreDeletedMergedSplitAndPainted) {
  press(Qt::Key_D);
  clickCell(0, 60, 60);
  EXPECT_EQ(countIn(0), 1);
  EXPECT_EQ(countIn(1), 2);
  press(QKeySequence::Undo);
  EXPECT_EQ(countIn(0), 2);

  press(Qt::Key_X);
  drag(view(), pointOf(61, 48), pointOf(59, 72));
  EXPECT_EQ(countIn(0), 3);
  press(Qt::Key_G);
  drag(view(), pointOf(55, 60), pointOf(65, 60));
  EXPECT_EQ(countIn(0), 2);
  press(Qt::Key_P);
  drag(view(), pointOf(100, 70), pointOf(110, 70));
  EXPECT_EQ(countIn(0), 3);
  drag(view(), pointOf(60, 60), pointOf(60, 80));
  EXPECT_EQ(countIn(0), 3);
  EXPECT_GT(std::ranges::max(measured().cells.column("area_px2")), 15 * 15 + 60);
}

TEST_F(Cells, ACellKeepsItsColourAndItsNumberWhenOthersChange) {
  choose("Overlay style", "fill");
  document().setFrame(0);
  settle();
  const QColor before = colourAt(60, 60);
  const u32 number = trackAt(0, 60, 60);
  EXPECT_NE(colourAt(20, 20), before);
  press(Qt::Key_D);
  clickCell(0, 20, 20);
  EXPECT_EQ(trackAt(0, 60, 60), number);
  EXPECT_EQ(colourAt(60, 60), before);
}

TEST_F(Cells, TheEraserTrims) {
  press(QKeySequence("Shift+P"));
  drag(view(), pointOf(50, 52), pointOf(70, 52));
  EXPECT_THAT(measured().cells.column("area_px2")[1], testing::AllOf(testing::Lt(15 * 14), testing::Ge(15 * 11)));
}

TEST_F(Cells, PlotsTableAndViewMarkTheSameCells) {
  const auto marked = [&] { return results().marked() ? std::ranges::count(*results().marked(), true) : 0; };
  const QColor plain = colourAt(60, 60);
  showPanel("Explore");
  choose("Scatter x", "x_px");
  choose("Scatter y", "y_px");
  auto& scatter = control<ui::CellPlot>("Scatter plot");
  drag(scatter, scatter.pointOf(50, 50), scatter.pointOf(70, 70));
  EXPECT_EQ(marked(), 8);
  EXPECT_NE(colourAt(60, 60), plain);
  click(scatter, scatter.pointOf(30, 20));
  EXPECT_EQ(document().frame(), 5);

  showPanel("Table");
  auto& table = control<QTableView>("Table");
  EXPECT_FALSE(table.model()->index(0, 0).data(Qt::BackgroundRole).isValid());
  EXPECT_TRUE(table.model()->index(1, 0).data(Qt::BackgroundRole).isValid());
  choose("Rows", "Tracks");
  table.selectAll();
  EXPECT_EQ(marked(), 20);

  const QPoint origin = view().mapTo(&window(), QPoint());
  QTest::mousePress(window().windowHandle(), Qt::LeftButton, Qt::ShiftModifier, origin + pointOf(10, 10));
  QTest::mouseRelease(window().windowHandle(), Qt::LeftButton, Qt::ShiftModifier, origin + pointOf(110, 40));
  EXPECT_EQ(marked(), 2);
}

TEST_F(Cells, PlotsCountInTheMoviesTime) {
  showPanel("Movie");
  enter("Interval, s", "30 min");
  showPanel("Results");
  measured();
  auto& plot = control<QCustomPlot>("Plot over time");
  EXPECT_EQ(plot.xAxis->label(), "time, h");
  click(plot, {qRound(plot.xAxis->coordToPixel(2.5)), plot.height() / 2});
  EXPECT_EQ(document().frame(), 5);
  EXPECT_EQ(control<QLabel>("Time").text(), "2:30 h");
}

TEST_F(Cells, TracksAreBrokenJoinedAndGivenParents) {
  press(Qt::Key_K);
  clickCell(3, 26, 20);
  EXPECT_NE(trackAt(2, 24, 20), trackAt(3, 26, 20));
  press(Qt::Key_J);
  clickCell(2, 24, 20);
  clickCell(3, 26, 20);
  EXPECT_EQ(trackAt(0, 20, 20), trackAt(7, 34, 20));

  press(Qt::Key_A);
  clickCell(6, 100, 30);
  clickCell(1, 60, 60);
  const u32 mother = trackAt(0, 60, 60);
  const std::vector daughters{trackAt(7, 100, 30), trackAt(7, 60, 60)};
  EXPECT_THAT(measured().lineage->track(mother).daughters, testing::UnorderedElementsAreArray(daughters));

  showPanel("Cell");
  results().selection().select(0, mother);
  auto& tree = control<ui::LineageView>("Lineage tree");
  ASSERT_EQ(tree.branches().size(), 3);
  click(*tree.viewport(), tree.branches().at(daughters[0]).center().toPoint());
  EXPECT_EQ(results().selection().label(), daughters[0]);
}

TEST_F(Cells, TracksAreMendedInTheirTrees) {
  const u32 still = trackAt(0, 60, 60);
  const u32 moving = trackAt(0, 20, 20);
  const u32 late = trackAt(7, 100, 30);
  showPanel("Lineage");
  auto& trees = control<ui::LineageView>("All families");
  const auto clickOn = [&](u32 id, double share) {
    click(*trees.viewport(), trees.branches().at(id).pointAt(share).toPoint());
  };
  ASSERT_EQ(trees.branches().size(), 3);
  clickOn(moving, 3 / 7.0);
  click("Break");
  EXPECT_THAT((std::array{trackAt(2, 24, 20), trackAt(3, 26, 20), trackAt(7, 100, 30)}),
              testing::ElementsAre(moving, 4, late));
  clickOn(moving, 0);
  click("Join…");
  clickOn(4, 1);
  EXPECT_EQ(trackAt(7, 34, 20), moving);

  clickOn(late, 0.5);
  click("Set parent…");
  clickOn(still, 0.2);
  EXPECT_EQ(measured().lineage->track(late).parent, still);
  clickOn(moving, 5 / 7.0);
  click("It dies");
  EXPECT_EQ(measured().lineage->track(moving).death.frame, 5);
  click("It dies");
  EXPECT_EQ(measured().lineage->track(moving).fate, Fate::Ends);

  const QPoint onIt = trees.branches().at(moving).center().toPoint();
  const QColor own = trees.viewport()->grab().toImage().pixelColor(onIt);
  choose("Colour the trees by", "speed");
  const QColor fastest = trees.viewport()->grab().toImage().pixelColor(onIt);
  EXPECT_NE(fastest, own);
  EXPECT_GT(fastest.green(), fastest.blue() + 100);
}

TEST_F(Cells, DoubtsAreShownSideBySideAndAcceptedForGood) {
  press(Qt::Key_N);
  EXPECT_EQ(document().frame(), 4);
  EXPECT_TRUE(control<QLabel>("Hint").text().contains("starts mid-field"));
  EXPECT_EQ(results().selection().label(), trackAt(4, 100, 30));
  auto& pictures = control<ui::CloseUps>("Before and after");
  waitUntil([&] { return pictures.frames() == std::vector{3, 4}; }, "the close-ups");
  EXPECT_EQ(control<QLabel>("Errors left").text(), "About 1 error remains.");
  press(Qt::Key_Y);
  EXPECT_TRUE(results().current());
  EXPECT_EQ(control<QListWidget>("Doubts").count(), 0);
  EXPECT_EQ(control<QLabel>("Errors left").text(), "Probably no error remains.");
  EXPECT_EQ(markupFromJson(toJson(document().recipe().markup)).accepted.size(), 1);
  document().undo();
  EXPECT_EQ(control<QListWidget>("Doubts").count(), 1);
}

TEST_F(Cells, TheirNumbersCanBeDrawn) {
  const QColor plain = colourAt(60, 60);
  press(QKeySequence("Shift+M"));
  settle();
  EXPECT_NE(colourAt(60, 60), plain);
}

TEST_F(Cells, TracksLeaveAsGeffAndComeBackByADrop) {
  press(Qt::Key_K);
  clickCell(3, 26, 20);
  measured();
  press(QKeySequence("Ctrl+E"));
  choose("What", "Tracks");
  fill("File", qt(folder_ / "tracks.geff"));
  click("Export");
  waitUntil([&] { return isThere(folder_ / "tracks.geff"); }, "the export");
  document().undo();
  EXPECT_EQ(measured().tracks.rowCount(), 3);
  drop(folder_ / "tracks.geff");
  waitUntil([&] { return !document().recipe().stages.back().arguments.is("from", "none"); }, "the tracks");
  EXPECT_EQ(measured().tracks.rowCount(), 4);
}

TEST_F(Cells, RegionsAndBadFramesAreLeftOut) {
  press(Qt::Key_E);
  drag(view(), pointOf(45, 45), pointOf(75, 75));
  press(QKeySequence("Ctrl+B"));
  EXPECT_TRUE(std::isnan(countIn(0)));
  EXPECT_EQ(countIn(1), 1);
  showPanel("Corrections");
  control<QListWidget>("Corrections").setCurrentRow(0);
  click("Remove the correction");
  EXPECT_EQ(countIn(1), 2);
}

TEST_F(Cells, EditsOutliveAChangeAndReachTheProjectAndEveryExport) {
  press(Qt::Key_D);
  clickCell(1, 60, 60);
  document().edit([](Recipe& recipe) { recipe.apply("threshold.value=4000"); });
  awaitMessage("find no cell");
  showPanel("Corrections");
  EXPECT_TRUE(control<QListWidget>("Corrections").item(0)->text().endsWith("does not apply"));
  document().edit([](Recipe& recipe) { recipe.apply("threshold.value=1500"); });
  EXPECT_EQ(countIn(1), 1);
  EXPECT_THAT(results().unapplied(), testing::IsEmpty());

  press(QKeySequence("Ctrl+E"));
  choose("What", "Tables");
  click("Copy as command");
  click("Export");
  awaitMessage("Exported");
  press(QKeySequence::Save);
  answerFileDialog(folder_ / "work.cellreel");
  for (const std::string& line : {std::string("cellreel-cli run work.cellreel --table cells-cells.csv"),
                                  QApplication::clipboard()->text().toStdString()}) {
    EXPECT_EQ(readTextFile(folder_ / "cells-cells.csv", "table", 1 << 24), measured().cells.csv());
    std::filesystem::remove(folder_ / "cells-cells.csv");
    ASSERT_EQ(shell(line + " --overwrite", folder_.path()).status, 0);
  }
  EXPECT_EQ(readTextFile(folder_ / "cells-cells.csv", "table", 1 << 24), measured().cells.csv());
}

}  // namespace
}  // namespace cellreel::test
