#pragma once

#include "core/base/table.hpp"
#include "core/jobs/batch/batch.hpp"
#include "ui/common/task.hpp"

namespace cellreel::ui {

/// Runs an experiment in the background, and keeps what has become of each position.
class BatchQueue : public QObject {
  Q_OBJECT
 public:
  struct Entry {
    QString title;
    /// Nothing while it waits.
    std::optional<PositionState> state{};
    QString message{};
    Table frames{};
  };

  BatchQueue();

  bool running() const { return task_.running(); }
  const std::vector<Entry>& entries() const { return entries_; }
  const Answer& answer() const { return answer_; }
  void start(const Experiment& experiment, Engines& engines, BackendChoice backend);
  void cancel() { task_.cancel(); }

 signals:
  void clearing();
  void listed();
  void entryChanged(int index);
  void progressed(int percent);
  void ended(const QString& message, bool whole);

 private:
  void work(const Experiment& experiment, Engines& engines, BackendChoice backend, const Task::Run& run);
  void end(Task::Outcome outcome);

  QString endMessage_;
  Answer answer_;
  std::vector<Entry> entries_;
  Task task_;
};

}  // namespace cellreel::ui
