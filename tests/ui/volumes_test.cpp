#include "tests/support/volumes.hpp"

#include <QLabel>
#include <QSlider>

#include "core/formats/demo/demo.hpp"
#include "tests/ui/window_fixture.hpp"

namespace cellreel::test {
namespace {

class VolumeWindow : public Window {
 protected:
  /// Two balls, one near the first slice and one near the last.
  void openBalls() {
    const Frame volume = ballsIn({64, 48, 24, 2}, {{{18, 16, 12}, 9}, {{44, 30, 34}, 9}});
    exportMovie(engines().cpu(), {sourceOf({volume, volume}), {}, folder_ / "balls.tif"});
    Recipe recipe = chain(R"({"type": "threshold"}, {"type": "label"})");
    recipe.selection.z = Selection::volume;
    open(folder_ / "balls.tif", recipe);
  }
  ui::Views& views() { return part<ui::Views>(); }
  static QPoint spotOf(ui::PictureView& on, Point place) { return on.sight().onScreen(place).toPoint(); }
  QColor seenAt(ui::PictureView& on, Point place) {
    settle();
    return on.grabFramebuffer().pixelColor(spotOf(on, place) * on.devicePixelRatioF());
  }
  void moveCrosshair(Point place) {
    document().changeView([=](ViewSettings& view) { view.volume.cursor = place; });
    settle();
  }
  std::size_t cellCount() {
    settle();
    return preview().picture()->result.value_or(Layer()).cells->size();
  }

  static constexpr Point nearBall{18, 16, 6};
  static constexpr Point farBall{44, 30, 17};
};

TEST_F(VolumeWindow, TheThreeSectionsShareACrosshair) {
  openBalls();
  moveCrosshair({44, 8, 3});
  ui::MovieView& acrossX = *views().sections()[2];
  EXPECT_LT(seenAt(view(), farBall + Point{3, 3}).lightness(), 40);
  click(acrossX, spotOf(acrossX, farBall));
  EXPECT_EQ(document().cursor(), farBall);
  EXPECT_EQ(control<QSlider>("Slice").value(), 17);
  for (ui::MovieView* section : views().sections()) {
    EXPECT_GT(seenAt(*section, farBall + Point{3, 3, 2}).lightness(), 200);
    EXPECT_LT(seenAt(*section, nearBall).lightness(), 40);
  }
  waitUntil([&] { return results().selection().label() == 2; }, "the selection");
  press(QKeySequence(","));
  EXPECT_EQ(document().cursor().z, 16);
}

TEST_F(VolumeWindow, TheRenderedViewTurnsClipsAndShowsSurfaces) {
  openBalls();
  choose("Views of the volume", "3-D only");
  ui::VolumeView& rendered = views().rendered();
  const QPoint before = spotOf(rendered, nearBall);
  drag(rendered, {20, 20}, {140, 40});
  EXPECT_GT((spotOf(rendered, nearBall) - before).manhattanLength(), 20);
  EXPECT_GT(seenAt(rendered, nearBall).saturation(), 60);
  click("Surfaces");
  EXPECT_EQ(seenAt(rendered, nearBall).saturation(), 0);
  for (const char* projection : {"maximum", "shaded"}) {
    choose("Projection of the volume", projection);
    for (const Point ball : {nearBall, farBall}) EXPECT_GT(seenAt(rendered, ball).lightness(), 90) << projection;
    EXPECT_LT(seenAt(rendered, {2, 44, 2}).lightness(), 40) << projection;
  }
  drag(rendered, {140, 40}, {20, 20});
  control<QSlider>("Clipping plane").setValue(55);
  EXPECT_LT(seenAt(rendered, nearBall).lightness(), 40);
  EXPECT_GT(seenAt(rendered, farBall).lightness(), 90);
  click(rendered, spotOf(rendered, farBall));
  EXPECT_LT((document().cursor() - farBall).length(), 10);
}

TEST_F(VolumeWindow, CellsAreCorrectedInEveryView) {
  openBalls();
  moveCrosshair(farBall);
  for (ui::PictureView* on : views().all()) {
    const QPoint middle = spotOf(*on, farBall);
    const int reach = qRound(11 * on->sight().scale);
    press(QKeySequence("X"));
    drag(*on, middle - QPoint(0, reach), middle + QPoint(0, reach));
    EXPECT_EQ(cellCount(), 3) << on->accessibleName().toStdString();
    press(QKeySequence("G"));
    drag(*on, middle - QPoint(reach / 2, 0), middle + QPoint(reach / 2, 0));
    EXPECT_EQ(cellCount(), 2) << on->accessibleName().toStdString();
    press(QKeySequence("D"));
    click(*on, middle);
    EXPECT_EQ(cellCount(), 1) << on->accessibleName().toStdString();
    document().edit([](Recipe& recipe) { recipe.markup.edits.clear(); });
    settle();
  }
}

TEST_F(VolumeWindow, AClickInASideViewAddsAWholeCell) {
  openBalls();
  document().useRecipe(chain(R"({"type": "find_cells", "diameter": 18})"));
  document().edit([](Recipe& recipe) { recipe.markup.edits = {{EditKind::Delete, 0, {farBall}}}; });
  moveCrosshair(farBall);
  ASSERT_EQ(cellCount(), 1);
  press(QKeySequence("W"));
  click(*views().sections()[1], spotOf(*views().sections()[1], farBall));
  waitUntil([&] { return document().recipe().markup.edits.size() == 2; }, "the outline");
  ASSERT_EQ(cellCount(), 2);
  EXPECT_NEAR(preview().picture()->result.value_or(Layer()).cells->back().radius, 9, 1);
}

TEST_F(VolumeWindow, ATurningViewIsSavedAsAVideo) {
  openBalls();
  press(QKeySequence("Ctrl+E"));
  choose("What", "A turning video");
  choose("Format", "AVI");
  control<QSpinBox>("Frames per second of the video").setValue(1);
  click("Export");
  awaitMessage("Exported");
  const std::string video = readTextFile(folder_ / "balls-view.avi", "video", 1 << 24);
  // The main header holds the frame count, width and height.
  std::array<u32, 12> header{};
  std::memcpy(header.data(), &video.at(video.find("avih")), sizeof header);
  EXPECT_THAT((std::array{header[6], header[10], header[11]}), testing::ElementsAre(6, 900, 900));
}

TEST_F(VolumeWindow, AMissingZStepIsAskedFor) {
  document().openMovie({squareMovie(), {.slicesAs = SlicesAs::Depth}});
  waitUntil([&] { return document().hasMovie(); }, "the movie");
  choose("Depth", "volume");
  click("Enter the z step");
  enter("Pixel size, µm", "1");
  enter("z step, µm", "2.5");
  waitUntil([&] { return document().source().size().zStep == 2.5F; }, "the z step");
  settle();
  EXPECT_EQ(preview().picture()->raw.front().shown[1].size(), (Size{64, 30}));
}

TEST_F(VolumeWindow, TheEmbryosLineageComesBack) {
  open("demo:embryo");
  ask("How many cells are in the z stack");
  click("Follow each cell through time");
  EXPECT_THAT(savedFigure(), testing::HasSubstr("<svg"));
  EXPECT_LE(actions(), 8);
  ASSERT_EQ(document().recipe().name, "cells-3d-tracking");
  const Lineage& lineage = *results().measures()->lineage;
  const auto demo = makeEmbryoDemo();
  const auto trueLabelOf = [&](Visit visit) {
    const Point place = lineage.placeOf(visit);
    return demo->trueLabels(visit.frame).view<u32>()(qRound(place.x), qRound(place.y), qRound(place.z));
  };
  const std::map<u32, u32> mothers = embryoDemoMothers();
  double found = 0;
  double right = 0;
  for (const Track& track : lineage.tracks) {
    if (track.daughters.empty()) continue;
    ++found;
    const auto isHers = [&](u32 daughter) {
      const auto mother = mothers.find(trueLabelOf(lineage.track(daughter).visits.front()));
      return mother != mothers.end() && mother->second == trueLabelOf(track.visits.back());
    };
    if (std::ranges::count_if(track.daughters, isHers) == 2) ++right;
  }
  const auto daughters = std::ranges::count_if(mothers, [](const auto& cell) { return cell.second != 0; });
  EXPECT_GE(2 * right / (found + static_cast<double>(daughters) / 2), 0.9);
}

}  // namespace
}  // namespace cellreel::test
