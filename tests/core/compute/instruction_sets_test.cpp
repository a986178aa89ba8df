#include <hwy/targets.h>

#include "core/base/on_exit.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

TEST(InstructionSets, EachThatThisProcessorHasGivesTheSameResults) {
  const Source source = sourceOf(randomFrames(3, {150, 70}, PixelType::U16, 3000));
  const OnExit restoring([] { hwy::SetSupportedTargetsForTest(0); });
  const auto targets = hwy::SupportedAndGeneratedTargets();
  EXPECT_GT(targets.size(), 1) << "The vector kernels are not in use.";
  for (const auto& [stage, tolerance] : {std::pair{R"({"type": "median_xyt"})", 0.0},
                                         {R"({"type": "median", "radius": 1, "repeat": 5})", 0},
                                         {R"({"type": "median", "radius": 4})", 0},
                                         {R"({"type": "local_equalize", "radius": 5})", 0},
                                         {R"({"type": "local_equalize", "radius": 40})", 0},
                                         {R"({"type": "erode", "shape": "square", "radius": 9})", 0},
                                         {R"({"type": "gaussian", "sigma": 3})", 0.01},
                                         {R"({"type": "nlm", "h": 900, "sigma": 100})", 0.3}}) {
    Frame best;
    for (const auto target : targets) {
      hwy::SetSupportedTargetsForTest(target);
      Engines fresh([] { return GpuProbe(); });
      const Frame result = process(fresh.cpu(), source, chain(stage))[1];
      if (!best) best = result;
      EXPECT_TRUE(matches(result, best, tolerance)) << stage << " with " << hwy::TargetName(target);
    }
  }
}

}  // namespace
}  // namespace cellreel::test
