#pragma once

#include <deque>

#include "ui/common/background_job.hpp"

namespace cellreel::ui {

/// Background jobs that run one after another, for clicks that come faster than they are answered.
class JobQueue : public QObject {
  Q_OBJECT

 public:
  /// Called when the job's turn comes, so that it builds on what the earlier ones did.
  using Preparation = std::function<BackgroundJob::Work()>;

  JobQueue();

  void add(const Preparation& prepare);
  void cancelAll();
  bool busy() const { return job_.running(); }

 signals:
  void failed(const QString& message);
  void emptied();

 private:
  void startNext();

  std::deque<Preparation> waiting_;
  BackgroundJob job_;
};

}  // namespace cellreel::ui
