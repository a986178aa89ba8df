#pragma once

#include <QObject>

#include "core/base/latest_runner.hpp"

namespace cellreel::ui {

/// Long work that the user starts and may cancel, one piece at a time. Destroying it cancels and waits.
class BackgroundJob : public QObject {
  Q_OBJECT

 public:
  enum class Outcome { Done, Cancelled, Failed };
  /// Returns what to tell the user.
  using Work = std::function<QString(const std::stop_token&)>;

  BackgroundJob();

  bool running() const { return running_; }
  /// Does nothing while it is running.
  void start(const Work& work);
  void cancel() { stop_.request_stop(); }

 signals:
  void ended(Outcome outcome, const QString& message);

 private:
  void end(Outcome outcome, const QString& message);

  bool running_ = false;
  std::stop_source stop_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
