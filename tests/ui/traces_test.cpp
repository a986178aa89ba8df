#include <QAbstractItemView>
#include <QMenu>
#include <QPushButton>

#include "core/base/text.hpp"
#include "tests/support/scenes.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/recipe/expression_edit.hpp"
#include "ui/results/trace_plot.hpp"

namespace cellreel::test {
namespace {

using testing::HasSubstr;

/// From a movie to a figure of its traces, in the window alone.
class Reporters : public Window {
 protected:
  /// Nine cells. `light` is by channel, label and frame.
  void openMovie(int frames, int channels, const std::function<double(int, int, int)>& light) {
    Chance chance(1);
    const Image labels = disksAt({96, 96}, chance.scattered(3, 32), {8});
    Images planes;
    for (int plane = 0; plane < frames * channels; ++plane)
      planes.push_back(chance.photograph(drawn({96, 96}, [&](int x, int y) {
        return labels(y, x) > 0 ? light(plane % channels, static_cast<int>(labels(y, x)), plane / channels) : 0;
      })));
    std::vector<std::string> names{"donor", "acceptor"};
    names.resize(channels);
    exportMovie(engines().cpu(), {.source = filmed(planes, PixelType::U16, names),
                                  .recipe = {},
                                  .path = folder_ / "m.ome.tif",
                                  .allChannels = true});
    open(folder_ / "m.ome.tif");
  }
  void showTraces() {
    press(Qt::Key_R);
    showPanel("Traces");
    measured();
  }
  void markStimulusAt(int frame) {
    document().setFrame(frame);
    click("Stimulus here");
    waitUntil([&] { return measured().tracks.has("responding_percent"); }, "the responses");
  }
  std::string savedFigure(int entry, const std::string& name) {
    control<QPushButton>("Save traces").menu()->actions().at(entry)->trigger();
    answerFileDialog(folder_ / name);
    waitUntil([&] { return std::filesystem::exists(folder_ / name); }, "the figure");
    return readTextFile(folder_ / name, "figure", 1 << 24);
  }
};

TEST_F(Reporters, CalciumGoesToAHeatMapWhoseRowsLeadToTheirCells) {
  openMovie(60, 1, [](int /*channel*/, int label, int frame) {
    return 200 + (label <= 6 && frame >= 20 + label ? 300 * std::exp((20 + label - frame) / 3.0) : 0);
  });
  document().useRecipe(loadRecipe("calcium"));
  showTraces();
  markStimulusAt(19);
  EXPECT_THAT(measured().tracks.column("peaks"), testing::UnorderedElementsAre(1, 1, 1, 1, 1, 1, 0, 0, 0));
  EXPECT_THAT(meanOf(measured().tracks.column("responding_percent")), within(0.001, 600.0 / 9));
  EXPECT_THAT(document().clock().stimuli(), testing::ElementsAre(19));

  auto& map = control<ui::TracePlot>("Heat map");
  click(map, map.pointOf({30, 1}).toPoint());
  EXPECT_NEAR(document().frame(), 30, 1);
  const auto row = measured().trackRowOf(results().selection().label());
  ASSERT_TRUE(row.has_value());
  EXPECT_LT(measured().tracks.column("response_delay_frames").at(row.value_or(0)), 2);
  EXPECT_THAT(savedFigure(0, "map.svg"), HasSubstr("Each row is one of 9 cells"));
}

TEST_F(Reporters, FretGoesToLinesOfItsRatio) {
  openMovie(16, 2, [](int channel, int label, int frame) {
    return (400 + 30 * label) * (channel == 0 ? 1 : (frame < 8 ? 1.2 : 1.8));
  });
  document().useRecipe(loadRecipe("ratio"));
  showTraces();
  markStimulusAt(7);
  EXPECT_THAT(measured().tracks.column("response_amplitude"), testing::Each(within(0.05, 0.5)));
  choose("Traced", "ratio");
  EXPECT_THAT(savedFigure(1, "lines.svg"), HasSubstr("acceptor / donor"));
}

TEST_F(Reporters, AFormulaIsTypedWithCompletionAndRefusedWithItsPlace) {
  open(squareMovie(), chain(R"({"type": "threshold"}, {"type": "label"}, {"type": "formula"})"));
  document().selectStage(2);
  press(Qt::Key_R);
  measured();
  fill("expression", "2 * perim");
  waitUntil([] { return QApplication::activePopupWidget() != nullptr; }, "the completions");
  auto& offers = dynamic_cast<QAbstractItemView&>(*QApplication::activePopupWidget());
  click(*offers.viewport(), offers.visualRect(offers.model()->index(0, 0)).center());
  EXPECT_EQ(control<ui::ExpressionEdit>("expression").text(), "2 * perimeter_px");

  enter("expression", "area_px2 / 4");
  waitUntil([&] { return measured().cells.column("value").front() == 25; }, "the formula's column");
  enter("expression", "area_px2 / * 4");
  EXPECT_TRUE(std::ranges::any_of(window().findChildren<QLabel*>(), [](const QLabel* label) {
    return label->isVisible() && label->text().contains("character 12");
  }));
}

}  // namespace
}  // namespace cellreel::test
