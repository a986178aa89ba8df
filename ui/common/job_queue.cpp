#include "ui/common/job_queue.hpp"

namespace cellreel::ui {

JobQueue::JobQueue() {
  connect(&job_, &BackgroundJob::ended, this, [this](BackgroundJob::Outcome outcome, const QString& message) {
    if (outcome == BackgroundJob::Outcome::Failed) emit failed(message);
    if (waiting_.empty())
      emit emptied();
    else
      startNext();
  });
}

void JobQueue::add(const Preparation& prepare) {
  waiting_.push_back(prepare);
  startNext();
}

void JobQueue::cancelAll() {
  waiting_.clear();
  job_.cancel();
}

void JobQueue::startNext() {
  if (busy()) return;
  job_.start(waiting_.front()());
  waiting_.pop_front();
}

}  // namespace cellreel::ui
