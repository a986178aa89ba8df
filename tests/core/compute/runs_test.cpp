#include "core/compute/ops/run_ops.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class Runs : public OnBackend {};
CELLREEL_ON_BOTH_BACKENDS(Runs);

TEST_P(Runs, GiveBackTheLabelsThatTheyWereListedFrom) {
  const auto worker = engine().backend().makeWorker(Priority::Interactive);
  for (const Size size : awkwardSizes()) {
    const Frame labels = makeFrame(size, PixelType::U32, [](int x, int y) {
      const u64 bits = mixBits(x / (1 + y % 50) + 1000ULL * y);
      return bits % 3 == 0 ? 0 : static_cast<double>(op::highestLabel - bits % 5);
    });
    EXPECT_TRUE(matches(worker->download(worker->run(op::PaintRuns{worker->run(op::ListRuns{worker->upload(labels)})})),
                        labels));
  }
}

}  // namespace
}  // namespace cellreel::test
