#pragma once

#include <QTimer>

#include "core/base/stopwatch.hpp"

namespace cellreel::ui {

/// Ticks about ten times a second, for charts and gauges, at moments in which they delay no picture.
class Ticker {
 public:
  static constexpr int intervalMs = 100;

  /// While `mustWait`, a tick is put off, but by no more than another interval.
  Ticker(const std::function<bool()>& mustWait, const std::function<void()>& tick) {
    timer_.callOnTimeout([=, this] {
      const bool waits = mustWait() && sinceTick_.elapsedMs() < 2 * intervalMs;
      timer_.start(waits ? 2 : intervalMs);
      if (waits) return;
      sinceTick_ = {};
      tick();
    });
    timer_.start(intervalMs);
  }

 private:
  QTimer timer_;
  Stopwatch sinceTick_;
};

}  // namespace cellreel::ui
