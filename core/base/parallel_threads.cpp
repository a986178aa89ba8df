// For ThreadSanitizer, which cannot see the synchronisation inside a packaged oneTBB.
#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "core/base/parallel.hpp"

namespace cellreel {
namespace {
thread_local int arenaThreads = 0;
}

int hardwareThreads() {
  return std::max(2, static_cast<int>(std::thread::hardware_concurrency()));
}

void parallelFor(int count, const std::function<void(int)>& body) {
  std::atomic<int> next = 0;
  const auto drain = [&] {
    for (int index = next++; index < count; index = next++) body(index);
  };
  std::vector<std::future<void>> helpers;
  const int threads = std::min(count, arenaThreads > 0 ? arenaThreads : hardwareThreads());
  for (int helper = 1; helper < threads; ++helper) helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers) helper.get();
}

struct Arena::State {
  int threads;
};

Arena::Arena(int threads, Priority /*priority*/) : state_(std::make_unique<State>(threads)) {}

Arena::~Arena() = default;

void Arena::execute(const std::function<void()>& work) {
  arenaThreads = state_->threads;
  work();
}

}  // namespace cellreel
