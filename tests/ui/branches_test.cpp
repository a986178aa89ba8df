#include <QAbstractButton>
#include <QComboBox>

#include "tests/ui/window_fixture.hpp"
#include "ui/recipe/branch_lines.hpp"

namespace cellreel::test {
namespace {

QStringList itemsOf(const QComboBox& box) {
  QStringList items;
  for (int index = 0; index < box.count(); ++index) items << box.itemText(index);
  return items;
}

TEST_F(Window, BranchesAreDrawnAndEachInputIsChosenFromThoseThatFit) {
  open("demo:foci", chain(R"({"type": "threshold", "id": "cut"}, {"type": "label", "id": "nuclei"},
                             {"type": "channel", "id": "body", "channel": 1})"));
  EXPECT_EQ(preview().picture()->raw[preview().picture()->ownChannel].name, "channel 1");
  choose("channel", "2: Foci");
  EXPECT_EQ(valueOf(2, "channel"), 2);

  press(QKeySequence("Ctrl+K"));
  typeText("propagate");
  press(Qt::Key_Return);
  settle();
  EXPECT_FALSE(findProblem(document().recipe()));
  EXPECT_EQ(itemsOf(control<QComboBox>("seeds")), QStringList({"cut", "nuclei"}));
  EXPECT_EQ(itemsOf(control<QComboBox>("input")), QStringList({"the stage before", "source", "body"}));
  choose("input", "source");
  choose("grow within", "cut");
  settle();
  EXPECT_EQ(document().recipe().stages.back().input, "source");
  EXPECT_EQ(std::ranges::count_if(control<ui::BranchLines>("Branches").links(),
                                  [](const auto& link) { return link.lane > 0; }),
            3);

  document().selectStage(1);
  click("Measure");
  EXPECT_THAT(document().recipe().measure, testing::ElementsAre("propagate", "nuclei"));
  command("Delete Stage");
  EXPECT_THAT(document().recipe().measure, testing::ElementsAre("propagate"));
  EXPECT_FALSE(findProblem(document().recipe()));
}

TEST_F(Window, MeasuredStagesAreOutlinedTogetherAndExportedEach) {
  Recipe recipe = chain(R"({"type": "threshold"}, {"type": "label", "id": "core"},
                           {"type": "grow_cells", "id": "cell", "distance": 8})");
  recipe.measure = {"core", "cell"};
  open(squareMovie(), recipe);
  const auto outlinedNear = [&](int x) {
    const QImage screen = view().grabFramebuffer();
    for (int column = pointOf(x - 1, 25).x(); column < pointOf(x + 1, 25).x(); ++column)
      if (screen.pixelColor(QPoint(column, pointOf(x, 25).y()) * view().devicePixelRatioF()).saturation() > 60)
        return true;
    return false;
  };
  EXPECT_TRUE(outlinedNear(10));
  EXPECT_TRUE(outlinedNear(2));
  EXPECT_FALSE(outlinedNear(6));

  press(Qt::Key_R);
  waitUntil([&] { return results().measures() != nullptr; }, "the results");
  EXPECT_EQ(results().measures()->cells.column("area_px2").front(), 100);
  choose("Measured stage", "cell");
  EXPECT_GT(results().measures()->cells.column("area_px2").front(), 500);

  press(QKeySequence("Ctrl+E"));
  choose("What", "Tables");
  enter("File", ui::qt(folder_ / "t.csv"));
  awaitMessage("Exported");
  EXPECT_THAT(folder_.names(), testing::IsSupersetOf({"t.csv", "t-frames.csv", "t-cell.csv", "t-cell-frames.csv"}));

  document().edit([](Recipe& changed) { changed.measure.pop_back(); });
  press(QKeySequence("Ctrl+E"));
  choose("What", "Tables");
  fill("File", ui::qt(folder_ / "t.csv"));
  EXPECT_THAT(control<QLabel>("Note").text().toStdString(), testing::HasSubstr("'t-cell.csv'"));
}

TEST_F(Window, DroppedLabelsAreLaidOverTheMovieAndAnotherMovieReplacesIt) {
  const std::string movie = squareMovie();
  exportMovie(engines().cpu(),
              {Source(openMovie(movie)), chain(R"({"type": "threshold"}, {"type": "label"})"), folder_ / "labels.tif"});
  exportMovie(engines().cpu(), {sourceOf(randomFrames(12, {64, 48}, PixelType::U16)), {}, folder_ / "noise.tif"});
  open(movie);
  drop(folder_ / "labels.tif");
  awaitMessage("laid over");
  settle();
  EXPECT_EQ(document().movie().location, movie);
  EXPECT_EQ(preview().picture()->result->frame.kind(), Kind::Labels);

  drop(folder_ / "noise.tif");
  waitUntil([&] { return document().movie().location == folder_ / "noise.tif"; }, "the other movie");
}

TEST_F(Window, ALabelFileThatIsWrittenAgainChangesTheTable) {
  const auto writeLabels = [&](int count) {
    const Frame labels = makeFrame({64, 48}, PixelType::U16,
                                   [=](int x, int y) { return y > 9 && y < 20 && x / 10 <= count ? x / 10 : 0; });
    exportMovie(engines().cpu(), {sourceOf({labels}), {}, folder_ / "masks.tif", {}, true});
  };
  writeLabels(2);
  Recipe recipe;
  recipe.stages.push_back(recipe.makeStage("labels_from"));
  recipe.stages.back().set("path", folder_ / "masks.tif");
  open(squareMovie(), recipe);
  press(Qt::Key_R);
  EXPECT_EQ(measured().frames.column("count").front(), 2);
  writeLabels(4);
  waitUntil([&] { return results().measures()->frames.column("count").front() == 4; }, "the new cells");
}

}  // namespace
}  // namespace cellreel::test
