#pragma once

#include "core/base/table.hpp"
#include "core/jobs/batch/batch.hpp"
#include "ui/common/background_job.hpp"

namespace cellreel::ui {

/// Runs an experiment in the background, and keeps what has become of each field.
class BatchQueue : public QObject {
  Q_OBJECT
 public:
  struct Entry {
    QString title;
    /// Nothing while it waits.
    std::optional<FieldState> state;
    QString message;
    Table frames;
  };

  BatchQueue();

  bool running() const { return job_.running(); }
  const std::vector<Entry>& entries() const { return entries_; }
  void start(const Experiment& experiment, Engines& engines, BackendChoice backend);
  void cancel() { job_.cancel(); }

 signals:
  void clearing();
  void listed();
  void entryChanged(int index);
  void progressed(int percent);
  void ended(const QString& message, bool whole);

 private:
  /// Returns how many fields have no result.
  std::size_t work(const Experiment& experiment, Engines& engines, BackendChoice backend, const std::stop_token& stop);
  void end(BackgroundJob::Outcome outcome, const QString& message);

  std::vector<Entry> entries_;
  BackgroundJob job_;
};

}  // namespace cellreel::ui
