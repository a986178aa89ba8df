#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "core/base/stopwatch.hpp"

namespace cellreel {

/// A thread with one running job and one waiting job, which the next submission replaces.
class LatestRunner {
 public:
  using Job = std::function<void(const std::stop_token&)>;
  /// Called on the runner's thread with the message of any error other than cancellation.
  using OnFailure = std::function<void(const std::string&)>;

  explicit LatestRunner(OnFailure onFailure);
  LatestRunner(const LatestRunner&) = delete;
  LatestRunner& operator=(const LatestRunner&) = delete;
  ~LatestRunner();

  void submit(Job job);
  /// Drops the waiting job and asks the running one to stop.
  void cancel();
  /// Cancels and submits.
  void restart(Job job);
  /// Cancels, waits for the thread, and ignores later submissions.
  void shutDown();

  bool busy() const;
  /// How long the running job has run, or 0.
  double runningMs() const;

 private:
  void serve();

  OnFailure onFailure_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Job waiting_;
  std::stop_source stop_;
  Stopwatch started_;
  bool running_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace cellreel
