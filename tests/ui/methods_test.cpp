#include "core/formats/memory_movie.hpp"
#include "tests/support/classed_movies.hpp"
#include "tests/support/known_motion.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

class Methods : public Window {
 protected:
  void openFrames(const Frames& frames, const Recipe& recipe) {
    exportMovie(engines().cpu(), {sourceOf(frames), {}, folder_ / "movie.tif"});
    open(folder_ / "movie.tif", recipe);
    document().selectStage(static_cast<int>(recipe.stages.size()) - 1);
    settle();
  }
  std::string model() { return document().recipe().stages.back().arguments.text("model"); }
  void mark(const QString& name, QPoint from, QPoint to) {
    control<QComboBox>("Class to mark").setCurrentText(name);
    const std::string before = model();
    drag(view(), pointOf(from.x(), from.y()), pointOf(to.x(), to.y()));
    waitUntil([&] { return model() != before; }, "the model");
    settle();
  }
  double resultAt(int x, int y) {
    return valueAt(Lane(*preview().picture()->engine).worker(), preview().picture()->result->frame, x, y);
  }
};

TEST_F(Methods, StrokesTeachPixelsAndTheModelTravelsWithTheRecipe) {
  openFrames({roughUpTo(80, 1)}, chain(R"({"type": "classify_pixels"})"));
  drag(view(), pointOf(90, 10), pointOf(150, 90));
  EXPECT_THAT(control<QLabel>("Hint").text().toStdString(), testing::HasSubstr("name for the class"));
  mark("wound", {90, 10}, {150, 90});
  mark("sheet", {10, 10}, {70, 90});
  EXPECT_EQ(resultAt(140, 20), maskOn);
  EXPECT_EQ(resultAt(20, 80), 0);
  choose("class", "sheet");
  settle();
  EXPECT_EQ(resultAt(20, 80), maskOn);

  saveRecipe(document().recipe(), folder_ / "wound.json");
  document().undo();
  document().undo();
  settle();
  EXPECT_EQ(control<QComboBox>("Class to mark").count(), 1);
  std::filesystem::remove_all(stateFolder() / "classes");
  EXPECT_NEAR(meanOf(process(engines().cpu(), sourceOf({roughUpTo(40, 2)}), loadRecipe(folder_ / "wound.json"))[0]),
              maskOn / 4.0, 15);
}

TEST_F(Methods, ClicksTeachCellsWhichTakeTheirClassesColours) {
  openFrames({cellsWithRounded(2, 1), cellsWithRounded(5, 2)}, classedCells());
  mark("dividing", {15, 15}, {15, 15});
  mark("flat", {135, 45}, {135, 45});
  const Layer& layer = *preview().picture()->result;
  const std::vector<ui::CellLook> looks = preview().looks().cellLooks(layer, 0);
  ASSERT_EQ(looks.size(), 24);
  for (std::size_t index = 0; index < looks.size(); ++index)
    EXPECT_EQ(looks[index].colour, ui::classColour(layer.cells->at(index).centre.x < 60 ? 0 : 1));
  command("Results");
  EXPECT_THAT(measured().frames.column("class_dividing_count"), testing::ElementsAre(8, 20));
}

TEST_F(Methods, FlowIsDrawnAsArrowsOverTheMovieAndPlotted) {
  const auto shifted = [](double by) {
    return textureAt({150, 110}, [=](Point place) { return place - Point{by, 0}; });
  };
  openFrames({shifted(0), shifted(2), shifted(4)}, loadRecipe("tissue-flow"));
  EXPECT_FALSE(preview().picture()->result);
  EXPECT_NEAR(preview().picture()->arrows.at(300).way.x, 2, 0.1);
  choose("show", "speed");
  settle();
  EXPECT_NEAR(resultAt(70, 50), 2, 0.1);
  command("Results");
  showPanel("Plots");
  EXPECT_NEAR(measured().frames.column("flow_speed_px_per_frame")[0], 2, 0.1);
  EXPECT_EQ(control<QComboBox>("Plotted").currentData().toString(), "flow_speed_px_per_frame");
}

TEST_F(Methods, RegionsOnPureCellsGiveTheSpectra) {
  Frames planes;
  for (const Point spectrum : {Point{1, 0.2}, Point{0.4, 1}})
    planes.push_back(makeFrame({90, 60}, PixelType::U16, [&](int x, int y) {
      return 100 + (y < 10 ? 0 : spectrum.dot({x < 60 ? 1000.0 : 0, x >= 30 ? 2000.0 : 0}));
    }));
  ExportRequest request{
      Source(std::make_shared<MemoryMovie>(planes, 0, std::vector<std::string>{"a", "b"})), {}, folder_ / "dyes.tif"};
  request.allChannels = true;
  exportMovie(engines().cpu(), request);
  open(folder_ / "dyes.tif", chain(R"({"type": "unmix"})"));
  document().selectStage(0);
  click("Take the spectra from regions");
  EXPECT_THAT(control<QLabel>("Problem with the regions").text().toStdString(), testing::HasSubstr("draw a region"));
  command("Rectangle");
  for (const int left : {5, 65}) drag(view(), pointOf(left, 20), pointOf(left + 15, 40));
  click("Take the spectra from regions");
  waitUntil([&] { return document().recipe().stages[0].arguments.is("matrix", "1 0.4 / 0.2 1"); }, "the matrix");
  settle();
  EXPECT_NEAR(resultAt(45, 30), 1000, 0.1);
  EXPECT_TRUE(control("Spectra").isVisible());
}

}  // namespace
}  // namespace cellreel::test
