#include "core/methods/signals/activity.hpp"

#include <numeric>

#include "tests/support/scenes.hpp"

namespace cellreel::test {
namespace {

/// Of ten cells at rest whose light is multiplied by `shareAt(frame)`.
std::vector<int> darkFramesOf(const std::function<double(int)>& shareAt) {
  ActivitySettings settings{
      .times = std::vector<double>(60), .window = 30, .prominence = {}, .stimuli = {}, .responseFrames = {}};
  std::iota(settings.times.begin(), settings.times.end(), 0);
  Chance chance(0);
  Traces traces;
  for (u32 label = 1; label <= 10; ++label)
    for (int frame = 0; frame < 60; ++frame) {
      traces[label].frames.push_back(frame);
      traces[label].values.push_back(static_cast<float>(200 * shareAt(frame) + chance.gaussian(2)));
    }
  return MovieActivity(traces, settings).darkFrames;
}

TEST(DarkFrames, AClosedShutterIsLeftOutButAQuenchOfAllCellsIsNot) {
  EXPECT_THAT(darkFramesOf([](int frame) { return frame == 20 ? 0.01 : 1; }), testing::ElementsAre(20));
  EXPECT_THAT(darkFramesOf([](int frame) { return frame < 20 ? 1 : 1 - 0.9 * std::exp((20 - frame) / 8.0); }),
              testing::IsEmpty());
  EXPECT_THAT(darkFramesOf([](int frame) { return frame < 20 ? 1 : 0.1; }), testing::IsEmpty());
}

}  // namespace
}  // namespace cellreel::test
