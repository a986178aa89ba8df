#pragma once

#include <QObject>
#include <deque>

#include "core/base/latest_runner.hpp"
#include "core/base/progress.hpp"
#include "core/engine/engines.hpp"
#include "core/engine/lane.hpp"

namespace cellreel::ui {

/// What work on the open movie needs, as it was at one moment.
struct Snapshot {
  Engines& engines;
  BackendChoice backend;
  Source source;
  Recipe recipe;
};

/// The one way in which the window works in the background. Work is *stale* once the task is cancelled or restarted,
/// and nothing more is heard of it but its end. Destroying a task cancels it and waits, so it is its owner's last
/// member.
class Task : public QObject {
  Q_OBJECT

 public:
  enum class Outcome { Done, Cancelled, Failed };

  /// What the work has on its own thread.
  struct Run {
    Task& task;
    std::stop_token stop;
    Progress progress;

    /// Has the interface thread act on a result, unless that is stale by then.
    void deliver(std::function<void()> act) const;
  };
  using Work = std::function<void(const Run&)>;
  using LaneWork = std::function<void(const Run&, Lane&, const Snapshot&)>;

  /// Work on the snapshot's backend. It starts again on the CPU if the GPU is short of memory.
  static Work onLane(Snapshot snapshot, LaneWork work,
                     LaneOptions options = {Priority::Background, CachePolicy::ReadOnly});

  ~Task() override { shutDown(); }

  // The three policies.
  /// Earlier work becomes stale.
  void restart(const Work& work);
  /// Running work ends and delivers first, so that a drag cannot starve it. Work that waits is replaced.
  void runLatest(const Work& work);
  /// `prepare` is called once all earlier work has ended, so that it builds on that.
  void queue(const std::function<Work()>& prepare);

  void cancel();
  /// Cancels and waits. Nothing runs afterwards.
  void shutDown();
  bool running() const { return running_; }

 signals:
  /// At most ten times a second.
  void progressed(const QString& activity, double share);
  /// The same in words, or the failure. It is empty once there is a result.
  void statusChanged(const QString& text);
  void failed(const QString& message);
  void noticed(const QString& message);
  /// Nothing runs or waits any more. The outcome is that of the last work.
  void ended(Outcome outcome);

 private:
  void postUnlessStale(const std::stop_token& stop, std::function<void()> act);
  Progress throttledProgress(const std::stop_token& stop);
  void end(Outcome outcome);

  bool running_ = false;
  u64 started_ = 0;
  std::stop_source stop_;
  std::deque<std::function<Work()>> queued_;
  /// The work's errors never reach it.
  LatestRunner runner_{[](const std::string& /*message*/) {}};
};

}  // namespace cellreel::ui
