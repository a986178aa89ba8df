#include "tests/ui/window_fixture.hpp"
#include "ui/timeline/frame_bar.hpp"

namespace cellreel::test {
namespace {

using testing::ElementsAre;

TEST_F(Window, KeysAndTheBarMoveThroughTheMovie) {
  open(squareMovie(), smoothAndCut());
  press(Qt::Key_End);
  press(Qt::Key_Left);
  EXPECT_EQ(document().frame(), 10);
  press(Qt::Key_Home);
  press(Qt::Key_Right);
  EXPECT_EQ(document().frame(), 1);
  auto& bar = part<ui::FrameBar>();
  drag(bar, {10, 10}, {bar.width() * 13 / 24, 10});
  settle();
  EXPECT_EQ(preview().picture()->frame, 6);
  EXPECT_EQ(colourAt(27, 25), QColor(Qt::white));
  waitUntil([&] { return bar.ready().size() == 12; }, "idle time to compute the other frames");
}

TEST_F(Window, PlaybackShowsEveryFrameOfTheRangeAndLoops) {
  open(squareMovie(), smoothAndCut());
  for (const auto key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_I, Qt::Key_Right, Qt::Key_Right, Qt::Key_O}) press(key);
  EXPECT_EQ(document().range(), (FrameRange{2, 4}));
  enter("Playback rate", "1000");
  settle();
  std::vector<int> seen;
  const QObject scope;
  QObject::connect(&preview(), &ui::LivePreview::painted, &scope, [&] {
    if (seen.size() < 5 && (seen.empty() || seen.back() != preview().picture()->frame))
      seen.push_back(preview().picture()->frame);
  });
  click("Play or Pause");
  waitUntil([&] { return seen.size() == 5; }, "playback");
  EXPECT_THAT(seen, testing::AnyOf(ElementsAre(2, 3, 4, 2, 3), ElementsAre(4, 2, 3, 4, 2)));
  click("Loop");
  waitUntil([&] { return !player().playing(); }, "the end");
  EXPECT_EQ(document().frame(), 4);
}

TEST_F(Window, HoldingTheRateSkipsFrames) {
  preview().setBackend(BackendChoice::Cpu);
  preview().setQuiet(true);
  open("demo:sheet", slowRecipe());
  enter("Playback rate", "1000");
  choose("When the recipe is slower", "Hold");
  click("Loop");
  int moves = 0;
  const QObject scope;
  QObject::connect(&document(), &ui::Document::frameChanged, &scope, [&] { ++moves; });
  click("Play or Pause");
  waitUntil([&] { return !player().playing(); }, "the end");
  EXPECT_EQ(document().frame(), 59);
  EXPECT_LT(moves, 59);
}

TEST_F(Window, ASlowChainShowsTheRawFrameFirstAndMarksOldResults) {
  preview().setBackend(BackendChoice::Cpu);
  preview().setQuiet(true);
  Recipe recipe = slowRecipe();
  recipe.apply("median.repeat=4");
  open("demo:nuclei", recipe);
  std::vector<std::string> seen;
  const QObject scope;
  QObject::connect(&preview(), &ui::LivePreview::pictureChanged, &scope, [&] {
    seen.push_back(fmt::format("{} {}", preview().picture()->frame,
                               preview().picture()->result ? "result" : view().badge().left(9).toStdString()));
  });
  press(Qt::Key_End);
  settle();
  EXPECT_THAT(seen, ElementsAre("59 Raw frame", "59 result"));
  document().edit([](Recipe& edited) { edited.apply("median.repeat=1"); });
  EXPECT_TRUE(view().badge().startsWith("Older parameters"));
  settle();
  EXPECT_TRUE(view().badge().isEmpty());
}

}  // namespace
}  // namespace cellreel::test
