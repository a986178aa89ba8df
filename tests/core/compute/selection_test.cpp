#include <random>

#include "core/compute/ops/cell_value_ops.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {
namespace {

class Selecting : public OnBackend {
 protected:
  /// Few `levels` give many equal keys.
  static std::vector<u32> randomKeys(u32 count, int levels) {
    std::mt19937 chance(count);
    std::uniform_int_distribution level(-levels / 3, levels);
    std::vector<u32> keys(count);
    std::ranges::generate(keys, [&] { return orderedKey(0.37F * static_cast<float>(level(chance))); });
    return keys;
  }
};
CELLREEL_ON_BOTH_BACKENDS(Selecting);

TEST_P(Selecting, MediansOfRunsOfAnyLength) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  for (const int levels : {3, 100'000'000}) {
    std::vector<u32> keys;
    std::vector<u32> ends{0};
    std::vector<float> medians{0};
    for (const u32 count : {1, 2, 1024, 1025, 5000, 32'768, 32'769, 7, 40'960, 600'000, 90'001}) {
      std::vector<u32> run = randomKeys(count, levels);
      keys.insert(keys.end(), run.begin(), run.end());
      ends.push_back(ends.back() + count);
      std::ranges::sort(run);
      medians.push_back(op::MedianOfRuns::between(run[(count - 1) / 2], run[count / 2]));
    }
    const op::MedianOfRuns runs{worker.uploadTable(keys), worker.uploadTable(ends)};
    EXPECT_EQ(worker.readTable<float>(worker.run(runs)), medians);
  }
}

TEST_P(Selecting, KeysAtChosenPlaces) {
  Lane lane(engine());
  Worker& worker = lane.worker();
  std::vector<u32> keys = randomKeys(3001, 500);
  const Frame chosen = worker.run(op::SelectKeys{worker.uploadTable(keys), {{0, 1500}, {0, 0}, {0, 3000}, {0, 77}}});
  std::ranges::sort(keys);
  EXPECT_THAT(worker.readTable<u32>(chosen), testing::ElementsAre(keys[1500], keys[0], keys[3000], keys[77]));
}

}  // namespace
}  // namespace cellreel::test
