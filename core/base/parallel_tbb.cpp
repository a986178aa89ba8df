#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/base/parallel.hpp"

namespace cellreel {

int hardwareThreads() {
  return tbb::info::default_concurrency();
}

void parallelFor(int count, const std::function<void(int)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  // Otherwise an error in a loop around this one would cut it short, and its caller would go on with half a result.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::parallel_for(0, count, body, own);
}

struct Arena::State : tbb::task_arena {
  using task_arena::task_arena;
};

Arena::Arena(int threads, Priority priority)
    : state_(std::make_unique<State>(
          threads, 1, priority == Priority::Interactive ? State::priority::normal : State::priority::low)) {}

Arena::~Arena() = default;

void Arena::execute(const std::function<void()>& work) {
  state_->execute(work);
}

}  // namespace cellreel
