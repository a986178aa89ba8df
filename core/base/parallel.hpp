#pragma once

#include <functional>
#include <memory>

namespace cellreel {

enum class Priority { Interactive, Background };

int hardwareThreads();

/// The only parallel loop in the project, so that the ThreadSanitizer build can swap oneTBB for plain threads.
void parallelFor(int count, const std::function<void(int)>& body);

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
