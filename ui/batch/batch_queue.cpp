#include "ui/batch/batch_queue.hpp"

#include "core/base/text.hpp"
#include "core/jobs/batch/combined_tables.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

BatchQueue::BatchQueue() {
  connect(&task_, &Task::progressed, this,
          [this](const QString& /*activity*/, double share) { emit progressed(qFloor(100 * share)); });
  connect(&task_, &Task::failed, this, [this](const QString& message) { endMessage_ = message; });
  connect(&task_, &Task::ended, this, &BatchQueue::end);
}

void BatchQueue::start(const Experiment& experiment, Engines& engines, BackendChoice backend) {
  if (running()) return;
  answer_ = experiment.recipe.answer;
  endMessage_ = tr("All done. The results are in %1.").arg(qt(inQuotes(experiment.folder)));
  task_.restart([=, this, &engines](const Task::Run& run) { work(experiment, engines, backend, run); });
}

void BatchQueue::work(const Experiment& experiment, Engines& engines, BackendChoice backend, const Task::Run& run) {
  const FolderLock lock = prepareBatch(experiment);
  const PositionList list = positionsToRun(experiment, run.stop);
  const std::vector<BatchPosition>& positions = list.positions;
  // A mistake in the conditions should show before hours of work, not after them.
  layoutOf(experiment.conditions, sitesOf(positions));
  run.deliver([this, positions] {
    emit clearing();
    entries_.clear();
    for (const BatchPosition& position : positions) entries_.push_back({.title = qt(position.title)});
    emit listed();
  });
  const auto onPosition = [&](std::size_t index, PositionState state, const std::vector<std::string>& messages) {
    const bool finished = state == PositionState::Done || state == PositionState::UpToDate;
    // What was finished counts even after a stop.
    post(this, [this, index,
                entry = Entry{qt(positions[index].title), state, qt(joined(messages, " ")),
                              finished ? readFrameTable(experiment, positions[index]) : Table()}] {
      if (index >= entries_.size()) return;
      entries_[index] = entry;
      emit entryChanged(static_cast<int>(index));
    });
  };
  runBatch(experiment, positions, {&engines}, backend, {onPosition, [&](double share) { run.progress({}, share); }},
           run.stop);
  if (const std::size_t missing = combineTables(experiment, positions, run.stop).size(); missing > 0)
    throw InputError(fmt::format("{} failed. Any other results are in {}.", missing, inQuotes(experiment.folder)));
}

void BatchQueue::end(Task::Outcome outcome) {
  for (int index = 0; index < std::ssize(entries_); ++index)
    if (entries_[index].state == PositionState::Running) {
      entries_[index].state.reset();
      emit entryChanged(index);
    }
  emit ended(outcome == Task::Outcome::Cancelled ? tr("Stopped. Start again to do the rest.") : endMessage_,
             outcome != Task::Outcome::Failed);
}

}  // namespace cellreel::ui
