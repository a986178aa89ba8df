#include "ui/common/task.hpp"

#include "core/engine/backend_choice.hpp"
#include "ui/common/qt_text.hpp"
#include "ui/common/widgets.hpp"

namespace cellreel::ui {

void Task::Run::deliver(std::function<void()> act) const {
  task.postUnlessStale(stop, [&task = task, act = std::move(act)] {
    emit task.statusChanged({});
    act();
  });
}

Task::Work Task::onLane(Snapshot snapshot, LaneWork work, LaneOptions options) {
  return [now = std::move(snapshot), work = std::move(work), options](const Run& run) {
    const bool fellBack = runOrFallBack(now.engines, now.backend, now.recipe, now.source.size(), [&](Engine& engine) {
      Lane lane(engine, options);
      lane.worker().setStopToken(run.stop);
      work(run, lane, now);
    });
    if (fellBack) run.task.postUnlessStale(run.stop, [&task = run.task] { emit task.noticed(fellBackNotice); });
  };
}

void Task::restart(const Work& work) {
  cancel();
  runLatest(work);
}

void Task::runLatest(const Work& work) {
  running_ = true;
  runner_.submit([this, work, stop = stop_.get_token(), number = ++started_](const std::stop_token& /*runners*/) {
    Outcome outcome = Outcome::Done;
    QString failure;
    try {
      throwIfStopped(stop);
      work({*this, stop, throttledProgress(stop)});
    } catch (const std::exception& error) {
      outcome = Outcome::Failed;
      failure = error.what();
    }
    post(this, [=, this] {
      const bool cancelled = outcome == Outcome::Failed && stop.stop_requested();
      if (outcome == Outcome::Failed && !cancelled) {
        emit statusChanged(failure);
        emit failed(failure);
      }
      if (number == started_) end(cancelled ? Outcome::Cancelled : outcome);
    });
  });
}

void Task::queue(const std::function<Work()>& prepare) {
  if (running_)
    queued_.push_back(prepare);
  else
    runLatest(prepare());
}

void Task::end(Outcome outcome) {
  running_ = false;
  if (queued_.empty()) {
    emit ended(outcome);
    return;
  }
  runLatest(queued_.front()());
  queued_.pop_front();
}

void Task::cancel() {
  queued_.clear();
  std::exchange(stop_, {}).request_stop();
}

void Task::shutDown() {
  cancel();
  runner_.shutDown();
}

void Task::postUnlessStale(const std::stop_token& stop, std::function<void()> act) {
  post(this, [stop, act = std::move(act)] {
    if (!stop.stop_requested()) act();
  });
}

Progress Task::throttledProgress(const std::stop_token& stop) {
  constexpr double betweenReportsMs = 100;
  const auto lastMs = std::make_shared<std::atomic<double>>(0);
  return [this, stop, lastMs, clock = Stopwatch()](const std::string& activity, double share) {
    if (clock.elapsedMs() < *lastMs + betweenReportsMs) return;
    *lastMs = clock.elapsedMs();
    postUnlessStale(stop, [this, text = qt(activity), share] {
      emit progressed(text, share);
      emit statusChanged(QString("%1: %2%").arg(text).arg(qFloor(100 * share)));
    });
  };
}

}  // namespace cellreel::ui
