#include "ui/batch/batch_queue.hpp"

#include "core/base/text.hpp"
#include "core/jobs/batch/combined_tables.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

BatchQueue::BatchQueue() {
  connect(&job_, &BackgroundJob::ended, this, &BatchQueue::end);
}

void BatchQueue::start(const Experiment& experiment, Engines& engines, BackendChoice backend) {
  job_.start([this, experiment, &engines, backend](const std::stop_token& stop) {
    if (const std::size_t missing = work(experiment, engines, backend, stop); missing > 0)
      throw InputError(tr("%1 failed. Any other results are in %2.")
                           .arg(QString::number(missing), qt(inQuotes(experiment.folder)))
                           .toStdString());
    return tr("All done. The results are in %1.").arg(qt(inQuotes(experiment.folder)));
  });
}

std::size_t BatchQueue::work(const Experiment& experiment, Engines& engines, BackendChoice backend,
                             const std::stop_token& stop) {
  const FolderLock lock = prepareBatch(experiment);
  const FieldList list = fieldsOf(experiment, stop);
  const std::vector<Field>& fields = list.fields;
  // A mistake in the conditions should show before hours of work, not after them.
  layoutOf(experiment.conditions, sitesOf(fields));
  post(this, [this, fields] {
    emit clearing();
    entries_.clear();
    for (const Field& field : fields) entries_.push_back({qt(field.title), {}, {}, {}});
    emit listed();
  });
  const auto onField = [&](std::size_t index, FieldState state, const std::vector<std::string>& messages) {
    const bool finished = state == FieldState::Done || state == FieldState::UpToDate;
    post(this, [this, index,
                entry = Entry{qt(fields[index].title), state, qt(joined(messages, " ")),
                              finished ? readFrameTable(experiment, fields[index]) : Table()}] {
      entries_[index] = entry;
      emit entryChanged(static_cast<int>(index));
    });
  };
  int shown = -1;
  const auto onProgress = [&](double share) {
    const auto percent = static_cast<int>(100 * share);
    if (std::exchange(shown, percent) != percent) post(this, [this, percent] { emit progressed(percent); });
  };
  runBatch(experiment, fields, {&engines}, backend, {onField, onProgress}, stop);
  return combineTables(experiment, fields, stop).size();
}

void BatchQueue::end(BackgroundJob::Outcome outcome, const QString& message) {
  for (int index = 0; index < std::ssize(entries_); ++index)
    if (entries_[index].state == FieldState::Running) {
      entries_[index].state.reset();
      emit entryChanged(index);
    }
  emit ended(outcome == BackgroundJob::Outcome::Cancelled ? tr("Stopped. Start again to do the rest.") : message,
             outcome != BackgroundJob::Outcome::Failed);
}

}  // namespace cellreel::ui
