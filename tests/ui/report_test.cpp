#include <qcustomplot.h>

#include <QClipboard>
#include <QTabBar>

#include "core/base/text.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

/// From movies to a report, in the window alone.
class Experiments : public Window {
 protected:
  void addMovie(const std::string& name, int frameCount, const std::function<int(int x, int y, int frame)>& pixel) {
    Frames frames;
    for (int frame = 0; frame < frameCount; ++frame)
      frames.push_back(makeFrame({240, 160}, PixelType::U16, [&](int x, int y) { return pixel(x, y, frame); }));
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / name});
    click("Add files…");
    answerFileDialog(folder_ / name);
  }

  ui::ConditionsModel& conditions() {
    return dynamic_cast<ui::ConditionsModel&>(*control<QTableView>("Conditions").model());
  }
  void awaitWells(int count) {
    waitUntil([&] { return conditions().rowsInUse() == count; }, "the wells");
    QApplication::processEvents();
  }
  void showPage(int index) {
    QTabBar& tabs = *control<QTabWidget>("Batch pages").tabBar();
    click(tabs, tabs.tabRect(index).center());
  }
  void paint(const QString& condition, int first, int last) {
    fill("Condition", condition);
    auto& map = control<ui::PlateMap>("Map of the conditions");
    drag(map, map.areaOf(first).center().toPoint(), map.areaOf(last).center().toPoint());
  }
  void runBatch() {
    fill("Results folder", (folder_ / "out").c_str());
    click("Start or stop the batch");
    waitUntil([&] { return !part<ui::BatchDialog>().running(); }, "the batch", 600'000);
    ASSERT_THAT(control<QLabel>("Batch outcome").text().toStdString(), HasSubstr("All done"));
  }
  void awaitReport() {
    showPage(2);
    waitUntil([&] { return control("Save the report").isEnabled(); }, "the report");
  }
  ui::FigureView& showFigure(const QString& name) {
    awaitReport();
    auto& list = control<QListWidget>("Figures");
    list.setCurrentIndex(
        list.model()->match(list.model()->index(0, 0), Qt::UserRole, name, 1, Qt::MatchExactly).value(0));
    return control<ui::FigureView>("Figure");
  }

  /// From the row of a saved table that holds all the `keys`.
  double savedValue(const std::string& file, const Words& keys, const std::string& column) {
    awaitReport();
    click("Save the report");
    const std::vector<Words> rows = parseCsv(readTextFile(folder_.path() / "out/report" / file, "table", 1 << 20));
    for (const Words& row : rows)
      if (std::ranges::all_of(keys, [&](const std::string& key) { return std::ranges::count(row, key) > 0; }))
        return parseNumber(row.at(std::ranges::find(rows.front(), column) - rows.front().begin())).value_or(NAN);
    return NAN;
  }
};

TEST_F(Experiments, GrowthOnThePlateDemo) {
  open("demo:plate", loadRecipe("nuclei"));
  command("Batch…");
  click("Add the open movie");
  waitUntil([&] { return !conditions().conditions().empty(); }, "the demo's conditions");
  runBatch();
  showPage(1);
  auto& curves = control<QCustomPlot>("Overlaid curves");
  waitUntil([&] { return curves.axisRect()->width() > curves.width() / 2; },
            "axes that fill the plot without a legend");
  EXPECT_LT(savedValue("dose-response.csv", {"count"}, "ec50_ci_low"), 100);
  EXPECT_GT(savedValue("dose-response.csv", {"count"}, "ec50_ci_high"), 100);

  showPage(0);
  // Erased first, since they would else stay one replicate.
  paint("", 20, 29);
  paint("edge", 20, 29);
  EXPECT_EQ(savedValue("statistics.csv", {"edge", "count"}, "n"), 10) << "without segmenting again";
  choose("Normalise", "to the control");
  EXPECT_NEAR(savedValue("statistics.csv", {"DMSO", "count"}, "mean"), 100, 1e-6);

  ui::FigureView& plate = showFigure("count-plate");
  click(plate, plate.pointOf({4, 2}).toPoint());
  waitUntil([&] { return document().source().info().position == 13; }, "the well C05");
  EXPECT_EQ(document().frame(), 12);
}

TEST_F(Experiments, WoundsPaintedOnTheirWells) {
  document().useRecipe(loadRecipe("scratch-wound"));
  command("Batch…");
  for (int well = 0; well < 6; ++well)
    addMovie((well < 3 ? "B0" : "C0") + std::to_string(2 + well % 3) + ".tif", 6, [=](int x, int y, int frame) {
      const bool covered = std::abs(x - 120) > 50 - frame * ((well < 3 ? 6 : 2) + 0.2 * (well % 3));
      return 2000 + static_cast<int>(covered ? mixBits(x / 3 + 999 * (y / 3)) % 1200 : 600) +
             static_cast<int>(mixBits(x + 999 * y + 7 * frame) % 20);
    });
  awaitWells(6);
  paint("control", 0, 2);
  paint("wrong", 0, 5);
  click("Undo the painting");
  paint("<i>blocked</i>", 3, 5);
  EXPECT_THAT(control<QLabel>("State of the conditions").text().toStdString(), HasSubstr("n = 3 wells"));
  runBatch();
  EXPECT_NEAR(savedValue("statistics.csv", {"<i>blocked</i>", "wound_closure_percent"}, "difference"), -40, 6);
  EXPECT_LT(savedValue("statistics.csv", {"<i>blocked</i>", "wound_closure_percent"}, "p_holm"), 0.01);
  EXPECT_THAT(showFigure("wound_closure_percent-time").figure().caption, HasSubstr("n = 3 wells"));
}

TEST_F(Experiments, MigrationWithPastedConditionsLeadsBackToACell) {
  document().useRecipe(loadRecipe("nuclei-tracking"));
  command("Batch…");
  for (int movie = 0; movie < 4; ++movie)
    addMovie("dish " + std::to_string(movie) + ".tif", 10, [=](int x, int y, int frame) {
      const int cell = y / 40;
      return (std::hypot(x - 60 - (1 + movie + cell) * frame, y % 40 - 20) < 8 ? 3000 : 1000) +
             static_cast<int>(mixBits(x + 999 * y + frame) % 40);
    });
  awaitWells(4);
  QApplication::clipboard()->setText("Movie\tCondition\r\ndish 0\tcontrol\r\ndish 0\tEGF\r\n");
  click("Paste");
  EXPECT_THAT(control<QLabel>("State of the conditions").text().toStdString(), HasSubstr("'dish 0' twice"));
  QApplication::clipboard()->setText("control\r\ncontrol\r\nEGF\r\nEGF\r\n");
  control<QTableView>("Conditions").setCurrentIndex(conditions().index(0, 0));
  click("Paste");
  runBatch();
  EXPECT_NEAR(savedValue("statistics.csv", {"EGF", "speed_px_per_frame"}, "difference"), 2, 0.05);

  ui::FigureView& tracks = showFigure("tracks-2");
  click(tracks, tracks.pointOf({63, 0}).toPoint());
  waitUntil([&] { return document().hasMovie(); }, "the movie");
  EXPECT_THAT(document().movie().location, HasSubstr("dish 3"));
  EXPECT_NEAR(measured().centreIn(results().selection().rowIn(document().frame()).value()).y, 140, 1);
}

}  // namespace
}  // namespace cellreel::test
