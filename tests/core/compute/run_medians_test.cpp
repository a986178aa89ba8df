#include <random>

#include "core/base/statistics.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class RunMedians : public OnBackend {};

TEST_P(RunMedians, AreExactForAnyLengthAndWithTies) {
  std::mt19937 chance(1);
  std::vector<u32> keys;
  std::vector<u32> ends{0};
  std::vector<float> expected{0};
  for (const int distinct : {1, 2, 7, 100000})
    for (const int length : {1, 2, 3, 31, 32, 33, 700, 2048, 2049, 5000}) {
      std::vector<double> values(length);
      for (double& value : values) value = static_cast<double>(chance() % distinct) / 4 - 1;
      for (const double value : values) keys.push_back(orderedKey(static_cast<float>(value)));
      ends.push_back(keys.size());
      expected.push_back(static_cast<float>(median(values)));
    }
  Lane lane(engine());
  Worker& worker = lane.worker();
  const Frame medians = worker.run(op::MedianOfRuns{worker.uploadTable(keys), worker.uploadTable(ends)});
  EXPECT_EQ(worker.readTable<float>(medians), expected);
}

CELLREEL_ON_BOTH_BACKENDS(RunMedians);

}  // namespace
}  // namespace cellreel::test
