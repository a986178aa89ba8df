#include "core/base/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "core/base/error.hpp"

namespace cellreel::test {
namespace {

TEST(Parallel, AnInnerLoopRunsWholeThoughAnotherTaskFails) {
  std::atomic<int> begun = 0;
  std::atomic<int> steps = 0;
  const auto failBesideALoop = [&](int task) {
    if (task == 1) throw IoError("Unreadable");
    ++begun;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    parallelFor(100, [&](int /*step*/) { ++steps; });
  };
  EXPECT_THROW(parallelFor(2, failBesideALoop), IoError);
  EXPECT_EQ(steps.load(), 100 * begun.load());
}

}  // namespace
}  // namespace cellreel::test
