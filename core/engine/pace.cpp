#include "core/engine/pace.hpp"

#include <algorithm>
#include <array>

namespace cellreel {

const char* nameOf(Activity activity) {
  constexpr std::array names{"reading", "transfer", "computing", "measuring", "writing"};
  return names.at(static_cast<std::size_t>(activity));
}

void PaceMeter::add(Activity activity, double workMs, double heldUpMs) {
  const std::scoped_lock lock(mutex_);
  workMs_[activity] += workMs;
  heldUpMs_[activity] += heldUpMs;
}

void PaceMeter::countFrame() {
  const std::scoped_lock lock(mutex_);
  ++frames_;
  totalMs_ = clock_.elapsedMs();
}

Pace PaceMeter::pace() const {
  const std::scoped_lock lock(mutex_);
  Pace pace{task_, frames_, totalMs_, clock_.elapsedMs(), {}};
  if (frames_ == 0) return pace;
  for (const auto& [activity, ms] : workMs_) pace.workMs[activity] = ms / frames_;
  pace.limit = std::ranges::max_element(heldUpMs_, {}, [](const auto& entry) { return entry.second; })->first;
  return pace;
}

}  // namespace cellreel
