#include <QAbstractButton>
#include <QClipboard>
#include <QProcess>

#include "core/results/report/finishing.hpp"
#include "tests/support/cli.hpp"
#include "tests/support/scenes.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

/// From an open movie to a saved figure, as a new user goes.
class Questions : public Window {
 protected:
  static constexpr int mostActions = 8;

  void expectAnswer(const std::string& inFigure) {
    EXPECT_THAT(savedFigure(), HasSubstr(inFigure));
    EXPECT_LE(actions(), mostActions);
  }

  std::string redrawnFromTheProject(const std::string& figure) {
    press(QKeySequence::Save);
    answerFileDialog(folder_ / "study.cellreel");
    waitUntil([&] { return exists(folder_.path() / "study.cellreel"); }, "the project");
    EXPECT_EQ(QProcess::execute(QApplication::applicationDirPath() + "/cellreel-report",
                                {ui::qt(folder_ / "study.cellreel"), "--out", ui::qt(folder_ / "report")}),
              0);
    return readTextFile(folder_.path() / "report" / (figure + ".svg"), "figure", 1 << 26);
  }

  /// Nine nuclei. The reporter in them grows by `gain` in each frame.
  std::string well(const std::string& name, double gain) {
    Chance chance(1);
    const auto places = chance.scattered(3, 48);
    const Image nuclei = disksAt({144, 144}, places, {9});
    const Image cells = disksAt({144, 144}, places, {18});
    Images planes;
    for (int frame = 0; frame < 5; ++frame) {
      planes.push_back(chance.photograph(drawn({144, 144}, [&](int x, int y) { return nuclei(y, x) > 0 ? 900 : 0; })));
      planes.push_back(chance.photograph(drawn({144, 144}, [&](int x, int y) {
        return (cells(y, x) > 0 ? 400 : 0) * (nuclei(y, x) > 0 ? 1 + gain * frame : 1);
      })));
    }
    exportMovie(engines().cpu(), {.source = filmed(planes, PixelType::U16, {"DNA", "NF-κB"}),
                                  .recipe = {},
                                  .path = folder_ / name,
                                  .allChannels = true});
    return folder_ / name;
  }
};

TEST_F(Questions, GrowthIsFinishedSavedAndDrawnAgainFromItsProject) {
  open("demo:plate");
  ask("How many cells are there");
  expectAnswer("cells per field over time");

  click("Edit");
  enter("Figure title", "HeLa <wt> & co");
  enter("Highest y", "400");
  const std::string finished = savedFigure();
  EXPECT_THAT(finished, HasSubstr("HeLa &lt;wt&gt; &amp; co"));
  EXPECT_THAT(finished, HasSubstr(">400<"));

  const std::string redrawn = redrawnFromTheProject("count-time");
  EXPECT_THAT(redrawn, HasSubstr("HeLa &lt;wt&gt; &amp; co"));
  EXPECT_THAT(redrawn, HasSubstr(">400<"));
}

TEST_F(Questions, MigrationAndThenLineage) {
  open("demo:nuclei");
  ask("How do they move");
  expectAnswer("Tracks of");
  ask("Who divides");
  waitUntil([&] { return control<QLabel>("Answer").text().contains("Who divides"); }, "the next answer");
  expectAnswer("Lineage trees");
}

TEST_F(Questions, TheWalkThroughOfTheManual) {
  open("demo:nuclei");
  ask("How do they move");
  document().edit([](Recipe& recipe) { recipe.apply("find_cells.diameter=24"); });
  EXPECT_THAT(savedFigure(), HasSubstr("Tracks of"));
  const Point nucleus = measured().centreIn(*measured().rowNearest(0, {300, 300}));
  const std::size_t rows = measured().cells.rowCount();

  press(Qt::Key_D);
  click(view(), pointOf(static_cast<int>(nucleus.x), static_cast<int>(nucleus.y)));
  EXPECT_EQ(measured().cells.rowCount(), rows - 1);
  press(Qt::Key_Escape);
  press(QKeySequence::Save);
  answerFileDialog(folder_ / "Zürich 細胞.cellreel");

  press(QKeySequence("Ctrl+E"));
  choose("What", "Tables");
  fill("File", ui::qt(folder_ / "it's µ.csv"));
  click("Copy as command");
  click("Export");
  awaitMessage("Exported");
  const std::string table = readTextFile(folder_ / "it's µ.csv", "table", 1 << 26);
  EXPECT_EQ(std::ranges::count(table, '\n'), rows);
  ASSERT_EQ(shell(QApplication::clipboard()->text().toStdString() + " --overwrite").status, 0);
  EXPECT_TRUE(readTextFile(folder_ / "it's µ.csv", "table", 1 << 26) == table);

  ask("Who divides");
  EXPECT_EQ(document().recipe().stages.at(0).arguments.number("diameter"), 24) << "the tuning outlives the question";
}

TEST_F(Questions, AnIntervalIsShownInTheUnitThatSuitsIt) {
  open(squareMovie());
  ask("How do they move");
  enter("Interval for the question", "600");
  waitUntil([&] { return control<QLineEdit>("Interval for the question").text() == "10 min"; }, "the interval");
  EXPECT_EQ(document().source().info().calibration.frameIntervalS, 600);
}

TEST_F(Questions, Wound) {
  open("demo:wound");
  ask("How fast does the wound close");
  expectAnswer("wound closure");

  click("Edit");
  choose("Measures in", "mm");
  click("Edit");
  waitUntil([&] { return control<QLabel>("Answer").text().contains(" mm/h"); }, "the other unit");
}

TEST_F(Questions, Foci) {
  open("demo:foci");
  ask("How many foci");
  expectAnswer("foci in a cell");
}

TEST_F(Questions, Calcium) {
  open("demo:calcium");
  ask("When do they signal");
  expectAnswer("F/F in demo:calcium");
}

TEST_F(Questions, TranslocationInTwoWells) {
  open(well("B02.ome.tif", 0));
  ask("Does a protein move");
  command("Compare Movies");
  click("Add movies…");
  answerFileDialog(well("B03.ome.tif", 0.5));
  auto& table = control<QTableView>("Conditions");
  waitUntil([&] { return dynamic_cast<ui::ConditionsModel&>(*table.model()).rowsInUse() == 2; }, "the wells");
  QApplication::clipboard()->setText("control\nTNF\n");
  table.setCurrentIndex(table.model()->index(0, 0));
  click("Paste");
  showPanel("Answer");
  // The file has a run of text for each alphabet.
  expectAnswer("B, nucleus / ring");

  click("Edit");
  choose("Cells as", "violins");
  awaitFigure();
  control<QListWidget>("Groups").item(1)->setText("10 ng/ml TNF");
  for (const char* ending : {"picture", "-time", "-replicates"}) {
    awaitFigure();
    auto& list = control<QListWidget>("Figures");
    list.setCurrentIndex(
        list.model()->match(list.model()->index(0, 0), Qt::UserRole, ending, 1, Qt::MatchEndsWith).value(0));
    click("Panel of the lettered figure");
  }
  const std::string lettered = savedFigure();
  for (const char* part : {"10 ng/ml TNF", "<image", "C: "}) EXPECT_THAT(lettered, HasSubstr(part));
  EXPECT_THAT(redrawnFromTheProject(letteredName), HasSubstr("10 ng/ml TNF"));
}

TEST_F(Questions, EveryControlHasANameForScreenReaders) {
  open(well("B02.ome.tif", 0), loadRecipe("nuclear-reporter"));
  QStringList nameless;
  for (const QWidget* widget : window().findChildren<QWidget*>()) {
    const QWidget* outer = widget->parentWidget();
    // Qt's own parts of a control are read out under that control's name.
    const bool isPart = widget->objectName().startsWith("qt_") || outer->inherits("QComboBox") ||
                        outer->inherits("QTabBar") || outer->inherits("QLineEdit") ||
                        outer->inherits("QAbstractScrollArea") || widget->inherits("QScrollBar");
    const auto* button = qobject_cast<const QAbstractButton*>(widget);
    const bool isControl = button != nullptr || widget->inherits("QAbstractSlider") || widget->inherits("QComboBox") ||
                           widget->inherits("QAbstractSpinBox") || widget->inherits("QLineEdit");
    if (isControl && !isPart && widget->accessibleName().isEmpty() && (button == nullptr || button->text().isEmpty()))
      nameless << QString(widget->metaObject()->className()) + " in " + outer->metaObject()->className();
  }
  EXPECT_EQ(nameless.join(", ").toStdString(), "");
}

}  // namespace
}  // namespace cellreel::test
