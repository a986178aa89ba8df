
#include "core/engine/recipe/recipe_file.hpp"
#include "core/formats/demo/demo.hpp"
#include "core/methods/learning/cell_finder.hpp"
#include "core/methods/learning/model.hpp"
#include "core/methods/learning/network.hpp"
#include "core/methods/learning/outliner.hpp"
#include "core/methods/measuring/score.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class FindCells : public OnBackend {
 protected:
  static Frame cellsIn(Worker& worker, const Model& model, const Frame& frame, const FindingSettings& settings) {
    return keptOnHost(worker, findCells(worker, worker.upload(model.weights), {worker.upload(frame)}, settings).labels);
  }
};
CELLREEL_ON_BOTH_BACKENDS(FindCells);

Score scoreOf(const Frame& found, const Frame& truth) {
  Score score;
  score.add(found, truth);
  return score;
}

TEST_P(FindCells, TilesDoNotShowInTheDemos) {
  Lane lane(engine());
  const Frame frame = Source(makeDemo("demo:nuclei", {700, 610})).read(0);
  for (const double diameter : {24.0, 32.0}) {
    const Score score = scoreOf(cellsIn(lane.worker(), loadModel("general"), frame, {diameter, 0.5, 640}),
                                cellsIn(lane.worker(), loadModel("general"), frame, {diameter}));
    EXPECT_GT(score.trueObjects, 20);
    EXPECT_EQ(score.f1(), 1);
    EXPECT_GT(score.seg(), 0.999);
  }
}

TEST_P(FindCells, AnySizeOfFrameRuns) {
  for (const Size size : {Size{1, 1}, {1, 70}, {33, 2}, {17, 19}})
    EXPECT_EQ(apply(R"({"type": "find_cells"})", randomFrame(size, PixelType::F32, 1)).size(), size);
}

TEST_P(FindCells, AClickOutlinesItsCell) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  const Frame noise = randomFrame({160, 140}, PixelType::U16, 1, 200);
  const Frame frame = makeFrame(noise.size(), PixelType::U16, [&](int x, int y) {
    return noise.floats()(x, y) + (std::hypot(x - 80, y - 60) < 15 ? 1000 : 0);
  });
  const Frame blind = makeFrame(weightsSize(), PixelType::F32, [](int /*x*/, int /*y*/) { return 0; });
  for (const Frame& weights : {loadModel("general").weights, blind}) {
    const auto corners = outlineCellAt(worker, worker.upload(weights), {worker.upload(frame)}, {{86, 55}}, 24);
    ASSERT_GT(corners.size(), 8);
    for (const Point corner : corners) EXPECT_NEAR((corner - Point{80, 60}).length(), 15, 2.5);
  }
}

TEST(Agreement, TheBackendsFindTheSameCellsInTheDemos) {
  CELLREEL_NEED_GPU();
  for (const char* name : {"demo:nuclei", "demo:sheet"}) {
    const Source source = sourceOf({Source(makeDemo(name, {1100, 900})).read(0)});
    const Score score = scoreOf(process(engines().requireGpu(), source, loadRecipe("cells")).front(),
                                process(engines().cpu(), source, loadRecipe("cells")).front());
    EXPECT_GT(score.trueObjects, 50) << name;
    EXPECT_GE(score.f1(), 0.99) << name;
    EXPECT_GE(score.seg(), 0.99) << name;
  }
}

}  // namespace
}  // namespace cellreel::test
