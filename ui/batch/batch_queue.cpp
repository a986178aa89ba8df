#include "ui/batch/batch_queue.hpp"

#include "core/base/text.hpp"
#include "core/batch/combined_tables.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

BatchQueue::BatchQueue() : runner_([this](const std::string& message) { end(qt(message), false); }) {}

void BatchQueue::start(const Experiment& experiment, Engines& engines, BackendChoice backend) {
  if (std::exchange(running_, true)) return;
  stop_ = {};
  runner_.submit([this, experiment, &engines, backend, source = stop_](const std::stop_token& closing) mutable {
    const std::stop_callback onClosing(closing, [&] { source.request_stop(); });
    try {
      const std::size_t missing = work(experiment, engines, backend, source.get_token());
      const QString place = qt(inQuotes(experiment.folder));
      end(missing == 0 ? tr("All done. The results are in %1.").arg(place)
                       : tr("%1 failed. The other results are in %2.").arg(QString::number(missing), place),
          missing == 0);
    } catch (const Cancelled&) {
      end(tr("Stopped. Start again to do the rest."), true);
    }
  });
}

std::size_t BatchQueue::work(const Experiment& experiment, Engines& engines, BackendChoice backend,
                             const std::stop_token& stop) {
  prepareBatch(experiment);
  const std::vector<Field> fields = fieldsOf(experiment, stop);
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

void BatchQueue::end(const QString& message, bool whole) {
  post(this, [=, this] {
    running_ = false;
    for (int index = 0; index < std::ssize(entries_); ++index)
      if (entries_[index].state == FieldState::Running) {
        entries_[index].state.reset();
        emit entryChanged(index);
      }
    emit ended(message, whole);
  });
}

}  // namespace cellreel::ui
