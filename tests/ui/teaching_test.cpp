#include <QAbstractButton>
#include <QAbstractItemView>
#include <QToolBar>

#include <QToolBar>
#include "core/jobs/session/project.hpp"
#include "core/jobs/teach/taught_models.hpp"

#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

/// Two frames with a grid of 4 × 4 faint disks, 32 px wide, among bright beads that the network takes for the cells.
class Teaching : public Window {
 protected:
  static constexpr int pitch = 72;

  Teaching() {
    Frames frames;
    for (int frame = 0; frame < 2; ++frame) {
      const Frame noise = randomFrame({4 * pitch, 4 * pitch}, PixelType::U16, frame, 100);
      frames.push_back(makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
        const bool inDisk = std::hypot(x % pitch - pitch / 2, y % pitch - pitch / 2) < 16;
        const bool inBead = std::hypot(x % pitch - 8, y % pitch - 8) < 7;
        return 1000 + noise.floats()(x, y) + (inDisk ? 60 : 0) + (inBead ? 4000 : 0);
      }));
    }
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / "faint.tif"});
    open(folder_ / "faint.tif", loadRecipe("cells"));
  }

  void clickDisks(int count) {
    press(Qt::Key_W);
    for (int disk = 0; disk < count; ++disk)
      click(view(), pointOf(disk % 4 * pitch + pitch / 2 + 3, disk / 4 * pitch + pitch / 2 - 2));
    waitUntil([&] { return std::ssize(document().recipe().markup.edits) == count; }, "the outlines");
  }

  int disksFoundIn(int frame, const Recipe& recipe) {
    const Frame labels = process(engines().cpu(), document().source(), recipe).at(frame);
    int found = 0;
    for (int disk = 0; disk < 16; ++disk) {
      const u32 label = labels.view<u32>()(disk % 4 * pitch + pitch / 2, disk / 4 * pitch + pitch / 2);
      const auto area = std::ranges::count(labels.values<u32>(), label);
      found += label != 0 && area > 600 && area < 1000 ? 1 : 0;
    }
    return found;
  }

  void awaitButton(const QString& text) {
    constexpr double patienceMs = 360'000;
    const auto says = [&](const QWidget* button) {
      return button->isVisible() && button->accessibleName().startsWith(text);
    };
    waitUntil([&] { return std::ranges::any_of(part<QToolBar>().findChildren<QWidget*>(), says); }, "the button",
              patienceMs);
  }

  void awaitModel(const QString& name) {
    waitUntil([&] { return control<QComboBox>("model").currentText().startsWith(name); }, "the model's name");
  }

  void renameModelTo(const QString& name) {
    click("Rename…");
    press(QKeySequence::SelectAll);
    typeText(name);
    press(Qt::Key_Return);
  }

  std::string model() { return document().recipe().stages.front().arguments.text("model"); }
};

TEST_F(Teaching, ClickedCellsTeachAModelThatTravelsAndCanBeUndone) {
  EXPECT_LT(disksFoundIn(1, document().recipe()), 4);
  clickDisks(10);
  EXPECT_GE(disksFoundIn(0, document().recipe()), 10);
  click("Teach");
  awaitButton("Cancel");
  awaitButton("Teach");
  awaitMessage("rose from");
  awaitMessage("The model is called 'faint, 20");
  awaitModel("faint, 20");
  EXPECT_FALSE(control<QLabel>("Cells that the model learned from").pixmap().isNull());

  press(QKeySequence::Save);
  answerFileDialog(folder_ / "work.cellreel");
  const Recipe stored = loadProject(folder_ / "work.cellreel").recipe;
  EXPECT_EQ(Path(stored.stages.front().arguments.text("model")).parent_path(), folder_.path());
  EXPECT_EQ(disksFoundIn(1, stored), 16);

  press(QKeySequence::Undo);
  EXPECT_EQ(model(), "general");
  EXPECT_EQ(document().recipe().markup.edits.size(), 10);
}

TEST_F(Teaching, ATaughtModelStaysWhenAnotherRecipeIsChosen) {
  const std::string taught = folder_ / "mine.safetensors";
  writeTextFile(taught, encodeModel(loadModel("general")));
  document().edit([&](Recipe& recipe) { recipe.stages.front().set("model", taught); });
  for (const char* name : {"nuclei", "cells-tracking"}) document().useRecipe(loadRecipe(name));
  EXPECT_EQ(model(), taught);
}

TEST_F(Teaching, ModelsArePickedByNameAndRenamed) {
  Model mine("<b>mine", loadModel("general").weights, 32);
  mine.picture = randomFrame(modelPictureSize, PixelType::U8, 0, 256);
  const Path kept = keepTaughtModel(mine);
  writeTextFile(kept.parent_path() / "broken.safetensors", "no model");
  const std::string foreign = folder_ / "gift.safetensors";
  writeTextFile(foreign, encodeModel(Model("theirs", mine.weights, 20)));
  document().edit([&](Recipe& recipe) { recipe.stages.front().set("model", foreign); });
  awaitModel("theirs");
  EXPECT_EQ(control<QComboBox>("model").count(), builtInModelNames().size() + 2);

  renameModelTo("ours");
  awaitModel("ours");
  EXPECT_EQ(loadModel(model()).name, "ours");
  EXPECT_EQ(loadModel(foreign).name, "theirs");

  choose("model", "<b>mine");
  EXPECT_EQ(model(), kept);
  EXPECT_FALSE(control<QLabel>("Cells that the model learned from").pixmap().isNull());
  renameModelTo("general");
  EXPECT_TRUE(control<QLabel>("Problem with the name").text().contains("built-in"));
  renameModelTo("faint disks");
  awaitModel("faint disks");
  EXPECT_EQ(model(), kept);
  EXPECT_EQ(loadModel(kept.string()).identity(), "faint disks " + mine.checksum);

  choose("model", builtInModelNames().back().c_str());
  EXPECT_EQ(model(), builtInModelNames().back());
}

TEST_F(Teaching, ItNeedsAFewCellsAndCanBeCancelled) {
  press(Qt::Key_T);
  awaitMessage("at least 3");
  clickDisks(4);
  press(Qt::Key_T);
  awaitButton("Cancel");
  press(Qt::Key_T);
  awaitMessage("cancelled");
  EXPECT_EQ(model(), "general");
}

}  // namespace
}  // namespace cellreel::test
