#include "core/base/buffer_pool.hpp"

#include <gtest/gtest.h>

namespace cellreel::test {
namespace {

struct CountedPool : testing::Test {
  int allocations = 0;
  std::size_t heldBytes = 0;
  std::shared_ptr<BufferPool> pool = std::make_shared<BufferPool>(
      [this](std::size_t bytes) {
        ++allocations;
        heldBytes += bytes;
        const std::shared_ptr<void> memory = allocateHostBytes(bytes);
        return std::shared_ptr<void>(memory.get(), [this, bytes, memory](void* /*address*/) { heldBytes -= bytes; });
      },
      100);
};

TEST_F(CountedPool, ReusesItsBuffersFromRoundToRound) {
  for (int round = 0; round < 3; ++round) {
    pool->beginRound(100);
    const auto first = pool->take(60);
    const auto second = pool->take(40);
  }
  EXPECT_EQ(allocations, 2);
}

TEST_F(CountedPool, MakesRoomForBuffersOfAnotherSize) {
  pool->take(90);
  EXPECT_EQ(pool->beginRound(100), 90);
  const auto other = pool->take(80);
  EXPECT_EQ(heldBytes, 80);
}

TEST_F(CountedPool, DoesNotCountWhatIsKeptFromAnEarlierRound) {
  pool->beginRound(100);
  const auto cached = pool->take(90);
  pool->beginRound(100);
  pool->take(80);
  pool->take(80);
  EXPECT_EQ(allocations, 2);
}

}  // namespace
}  // namespace cellreel::test
