#include <QTreeWidget>

#include "core/base/files.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/common/time_chart.hpp"

namespace cellreel::test {
namespace {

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
  EXPECT_THAT(overlay().columns, testing::ElementsAre("frame", "a.tif", "<b>.tif"));
  EXPECT_EQ(overlay().column("a.tif"), std::vector<double>(12, 1));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "out/cells.csv"));

  runToTheEnd();
  EXPECT_EQ(stateOf(2), "up to date");
  auto& states = control<QTreeWidget>("Batch states");
  click(*states.viewport(), states.visualItemRect(states.topLevelItem(2)).center());
  EXPECT_THAT(overlay().columns, testing::ElementsAre("frame", "<b>.tif"));
}

TEST_F(Batch, StopsWithoutAHalfResult) {
  document().useRecipe(slowChain());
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
