#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/base/stopwatch.hpp"

namespace cellreel {

enum class Activity { Reading, Transfer, Computing, Measuring, Writing };

/// In lower case.
const char* nameOf(Activity activity);

/// Where the time of a pass over a movie goes.
struct Pace {
  std::string task;
  int frames = 0;
  /// From its start to its latest frame, and to now.
  double totalMs = 0;
  double ageMs = 0;
  /// For one frame. They overlap, so they add up to more than a frame takes.
  std::map<Activity, double> workMs;
  /// What holds the lanes up longest.
  Activity limit = Activity::Computing;
};

/// Adds up a pace. Safe from any thread.
class PaceMeter {
 public:
  explicit PaceMeter(std::string task) : task_(std::move(task)) {}

  /// Work on another thread holds a lane up only while the lane waits for it.
  void add(Activity activity, double workMs, double heldUpMs);
  void countFrame();
  Pace pace() const;

 private:
  std::string task_;
  Stopwatch clock_;
  mutable std::mutex mutex_;
  int frames_ = 0;
  double totalMs_ = 0;
  std::map<Activity, double> workMs_;
  std::map<Activity, double> heldUpMs_;
};

}  // namespace cellreel
