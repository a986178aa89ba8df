#pragma once

#include <algorithm>
#include <functional>
#include <memory>

namespace cellreel {

enum class Priority { Interactive, Background };

int hardwareThreads();

/// The only parallel loop in the project, so that the ThreadSanitizer build can swap oneTBB for plain threads.
void parallelFor(int count, const std::function<void(int)>& body);

/// Calls `body(first, end)` on stretches of `length` that cover 0 to `count`, for items too quick to be a task each.
inline void parallelInStretches(int count, int length, const std::function<void(int first, int end)>& body) {
  parallelFor((count + length - 1) / length,
              [&](int index) { body(index * length, std::min(count, (index + 1) * length)); });
}

/// A share of the thread pool: parallel loops started inside `execute` keep to its size and priority.
class Arena {
 public:
  Arena(int threads, Priority priority);
  ~Arena();
  void execute(const std::function<void()>& work);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cellreel
