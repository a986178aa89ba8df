#pragma once

#include <functional>

namespace cellreel {

/// Runs an action, which must not throw, however the scope ends.
class OnExit {
 public:
  explicit OnExit(std::function<void()> action) : action_(std::move(action)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { action_(); }

 private:
  std::function<void()> action_;
};

}  // namespace cellreel
