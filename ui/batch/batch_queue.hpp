#pragma once

#include <QObject>

#include "core/base/latest_runner.hpp"
#include "core/batch/batch.hpp"
#include "core/measure/table.hpp"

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

  bool running() const { return running_; }
  const std::vector<Entry>& entries() const { return entries_; }
  void start(const Experiment& experiment, Engines& engines, BackendChoice backend);
  void cancel() { stop_.request_stop(); }

 signals:
  void clearing();
  void listed();
  void entryChanged(int index);
  void progressed(int percent);
  void ended(const QString& message, bool whole);

 private:
  /// Returns how many fields have no result.
  std::size_t work(const Experiment& experiment, Engines& engines, BackendChoice backend, const std::stop_token& stop);
  void end(const QString& message, bool whole);

  std::vector<Entry> entries_;
  bool running_ = false;
  std::stop_source stop_;
  LatestRunner runner_;
};

}  // namespace cellreel::ui
