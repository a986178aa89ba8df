#include "tests/ui/window_fixture.hpp"
#include "ui/recipe/size_question.hpp"

namespace cellreel::test {
namespace {

/// `find_cells`, with a second size that is always plausible.
const StageType& undecidedFinder() {
  static const StageType type = [] {
    StageType wrapped = *findStageType("find_cells");
    *std::ranges::find(wrapped.analyses, "Measuring the cells", &Analysis::name) = {
        "Wavering",
        Reading::FewFrames,
        {},
        [](const Arguments& given) { return given.is("diameter", "auto"); },
        [](const AnalysisRun& /*run*/) {
          Findings findings;
          findings.values = {{"diameter", 12}, {"diameter_rival", 40}};
          return findings;
        }};
    return wrapped;
  }();
  return type;
}

class CellSizes : public Window {
 protected:
  /// Two frames of disks, 40 px wide, each with a brighter core of 12 px.
  std::string coredDisks() {
    Frames frames;
    for (int frame = 0; frame < 2; ++frame) {
      const Frame noise = randomFrame({192, 192}, PixelType::U16, frame, 60);
      frames.push_back(makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
        const double out = std::hypot(x % 64 - 28 - 6 * frame, y % 64 - 32);
        return 1000 + noise.floats()(x, y) + (out < 20 ? 400 : 0) + (out < 6 ? 900 : 0);
      }));
    }
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / "cored.tif"});
    return folder_ / "cored.tif";
  }

  std::string diameter() { return document().recipe().stages.back().arguments.text("diameter"); }
};

TEST_F(CellSizes, ADragAcrossACellSetsTheDiameterInTheStagesOwnPixels) {
  open(coredDisks(), chain(R"({"type": "crop", "left": 64, "top": 64, "width": 96, "height": 96},
                              {"type": "resample", "factor": 0.5}, {"type": "cell_size"})"));
  auto& button = control<QAbstractButton>("Drag Across a Cell");
  click("Drag Across a Cell");
  click(view(), pointOf(92, 96));
  EXPECT_TRUE(button.isChecked());
  drag(view(), pointOf(72, 96), pointOf(112, 96));
  waitUntil([&] { return diameter() != "auto"; }, "the diameter");
  EXPECT_EQ(diameter(), "20");
  EXPECT_FALSE(button.isChecked());
  press(QKeySequence::Undo);
  EXPECT_EQ(diameter(), "auto");

  click("Drag Across a Cell");
  EXPECT_TRUE(control<QLabel>("Hint").text().contains("across one"));
  press(Qt::Key_Escape);
  EXPECT_FALSE(button.isChecked());
  click("Drag Across a Cell");
  document().selectStage(0);
  drag(view(), pointOf(72, 96), pointOf(112, 96));
  settle();
  EXPECT_EQ(diameter(), "auto");
}

TEST_F(CellSizes, TwoPlausibleSizesAreBothShownAndAClickChooses) {
  Recipe recipe = loadRecipe("cells");
  recipe.stages.front().type = &undecidedFinder();
  open(coredDisks(), recipe);
  click("Choose the size…");
  auto& question = part<ui::SizeQuestion>();
  waitUntil([&] { return question.drawnFrame() == 0; }, "the pictures");
  const auto pictureOn = [&](const char* name) { return control<QToolButton>(name).icon().pixmap(200).toImage(); };
  EXPECT_NE(pictureOn("The size in use"), pictureOn("The other size"));
  document().setFrame(1);
  waitUntil([&] { return question.drawnFrame() == 1; }, "the next frame's pictures");

  click("The other size");
  EXPECT_EQ(diameter(), "40");
  EXPECT_FALSE(question.isVisible());
  settle();
  press(QKeySequence::Undo);
  click("Choose the size…");
  click("The size in use");
  EXPECT_EQ(diameter(), "12");

  press(QKeySequence::Undo);
  click("Choose the size…");
  press(Qt::Key_Escape);
  settle();
  EXPECT_FALSE(question.isVisible());
  EXPECT_EQ(diameter(), "auto");
}

}  // namespace
}  // namespace cellreel::test
