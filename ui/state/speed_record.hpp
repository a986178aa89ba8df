#pragma once

#include <deque>

#include "core/jobs/session/preview.hpp"

namespace cellreel::ui {

/// The latest times measured behind the view.
struct SpeedRecord {
  /// By stage id.
  std::map<std::pair<std::string, BackendKind>, StageTime> stages;
  std::optional<double> uploadMs;
  /// Nothing while frames reach the screen without one.
  std::optional<double> downloadMs;
  std::optional<double> displayMs;
  std::optional<Comparison> comparison;
  /// When each recent new picture was painted, on `clock`.
  std::deque<double> paintedAtMs;
  Stopwatch clock;

  void keep(BackendKind backend, const std::vector<StageTime>& times) {
    for (const StageTime& time : times)
      if (time.ms) stages[{time.id, backend}] = time;
  }

  /// Over the last second.
  double framesPerSecond() {
    std::erase_if(paintedAtMs, [now = clock.elapsedMs()](double at) { return at < now - 1000; });
    return static_cast<double>(paintedAtMs.size());
  }
};

}  // namespace cellreel::ui
