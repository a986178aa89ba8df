#include <QMessageBox>
#include <QTreeWidget>

#include "core/base/files.hpp"
#include "core/results/experiment/stored_table.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/time_chart.hpp"

namespace cellreel::test {
namespace {

using ui::qt;

class Batch : public Window {
 protected:
  std::string runToTheEnd() {
    click("Start or stop the batch");
    waitUntil([&] { return !part<ui::BatchDialog>().running(); }, "the batch");
    return control<QLabel>("Batch outcome").text().toStdString();
  }
  std::string stateOf(int row) { return control<QTreeWidget>("Batch states").topLevelItem(row)->text(1).toStdString(); }
  const Table& overlay() { return dynamic_cast<ui::TimeChart&>(*control("Overlaid curves").parent()).table(); }
};

TEST_F(Batch, OverlaysItsMoviesNamesAFailureAndResumes) {
  open(squareMovie(), smoothAndCut());
  writeTextFile(folder_ / "bad.tif", "no image");
  command("Batch…");
  EXPECT_THAT(runToTheEnd(), testing::HasSubstr("Add some movies"));
  for (const std::string& movie : {squareMovie("a.tif"), folder_ / "bad.tif", squareMovie("<b>.tif")}) {
    click("Add files…");
    answerFileDialog(movie);
  }
  fill("Results folder", (folder_ / "out").c_str());
  click("Freeze automatic values from the open movie");
  ASSERT_THAT(runToTheEnd(), testing::StartsWith("1 failed"));
  EXPECT_EQ(stateOf(0), "done");
  EXPECT_THAT(stateOf(1), testing::AllOf(testing::StartsWith("failed"), testing::HasSubstr("bad.tif")));
  EXPECT_THAT(namesOf(overlay().columns), testing::ElementsAre("frame", "a.tif", "<b>.tif"));
  EXPECT_EQ(overlay().column("a.tif"), std::vector<double>(12, 1));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "out/cells.csv"));

  runToTheEnd();
  EXPECT_EQ(stateOf(2), "up to date");
  auto& states = control<QTreeWidget>("Batch states");
  click(*states.viewport(), states.visualItemRect(states.topLevelItem(2)).center());
  EXPECT_THAT(namesOf(overlay().columns), testing::ElementsAre("frame", "<b>.tif"));
}

TEST_F(Batch, TheOpenMoviesCorrectionsAndTypedCalibrationStayItsOwn) {
  Recipe recipe = smoothAndCut();
  recipe.stages.push_back(recipe.makeStage("label"));
  recipe.markup.edits.push_back({EditKind::Delete, 0, {{15, 25}}});
  MovieChoice typed{squareMovie("open.tif")};
  typed.options.calibration.pixelSizeUm = 2;
  document().openProject({typed, recipe, {}}, folder_ / "work.cellreel");
  settle();
  command("Batch…");
  part<ui::BatchDialog>().add({qt(typed.location), qt(squareMovie("other.tif"))});
  fill("Results folder", (folder_ / "out").c_str());
  ASSERT_THAT(runToTheEnd(), testing::StartsWith("All done"));
  const auto movies = StoredTable(folder_ / "out/cells.csv").parts({"frame", "x_um"});
  EXPECT_EQ(movies.at(0).rows.at(0, 0), 1);
  EXPECT_TRUE(std::isfinite(movies.at(0).rows.at(0, 1)));
  EXPECT_EQ(movies.at(1).rows.at(0, 0), 0);
  EXPECT_TRUE(std::isnan(movies.at(1).rows.at(0, 1)));
}

TEST_F(Batch, AsksBeforeItReplacesAnotherExperiment) {
  const auto answer = [](QMessageBox::StandardButton button) {
    dynamic_cast<QMessageBox&>(*QApplication::activeModalWidget()).button(button)->click();
    QApplication::processEvents();
  };
  const auto saveTheReport = [&] {
    control<QTabWidget>("Batch pages").setCurrentIndex(2);
    waitUntil([&] { return control("Save the report").isEnabled(); }, "the report");
    click("Save the report");
  };
  const auto listedIn = [&](const char* file) { return readTextFile(folder_ / file, "table", 1 << 20); };
  document().useRecipe(smoothAndCut());
  command("Batch…");
  part<ui::BatchDialog>().add({qt(squareMovie("monday.tif"))});
  fill("Results folder", (folder_ / "out").c_str());
  runToTheEnd();
  saveTheReport();
  control<QListWidget>("Batch movies").selectAll();
  click("Remove");
  part<ui::BatchDialog>().add({qt(squareMovie("tuesday.tif"))});
  for (const auto button : {QMessageBox::Cancel, QMessageBox::Yes}) {
    EXPECT_THAT(listedIn("out/summary.csv"), testing::HasSubstr("monday"));
    click("Start or stop the batch");
    answer(button);
    waitUntil([&] { return !part<ui::BatchDialog>().running(); }, "the batch");
  }
  EXPECT_THAT(listedIn("out/summary.csv"), testing::HasSubstr("tuesday"));
  saveTheReport();
  answer(QMessageBox::Cancel);
  EXPECT_THAT(listedIn("out/report/statistics.csv"), testing::HasSubstr("monday"));
}

TEST_F(Batch, StopsWithoutAHalfResult) {
  document().useRecipe(slowRecipe());
  command("Batch…");
  part<ui::BatchDialog>().add({"demo:sheet"});
  fill("Results folder", (folder_ / "out").c_str());
  click("Start or stop the batch");
  EXPECT_THAT(runToTheEnd(), testing::StartsWith("Stopped"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_ / "out"))
    EXPECT_TRUE(entry.is_directory() || entry.path().filename() == "cellreel-batch.json") << entry.path();
}

}  // namespace
}  // namespace cellreel::test
