#include "core/base/latest_runner.hpp"

#include <utility>

#include "core/base/error.hpp"

namespace cellreel {

LatestRunner::LatestRunner(OnFailure onFailure) : onFailure_(std::move(onFailure)), thread_([this] { serve(); }) {}

LatestRunner::~LatestRunner() {
  shutDown();
}

void LatestRunner::submit(Job job) {
  const std::scoped_lock lock(mutex_);
  if (!closing_) waiting_.swap(job);
  changed_.notify_one();
}

void LatestRunner::cancel() {
  std::unique_lock lock(mutex_);
  const Job dropped = std::exchange(waiting_, {});
  const std::stop_source stop = stop_;
  lock.unlock();  // stop callbacks take locks of their own
  stop.request_stop();
}

void LatestRunner::restart(Job job) {
  cancel();
  submit(std::move(job));
}

void LatestRunner::shutDown() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    changed_.notify_one();
  }
  cancel();
  if (thread_.joinable()) thread_.join();
}

bool LatestRunner::busy() const {
  const std::scoped_lock lock(mutex_);
  return running_ || waiting_;
}

double LatestRunner::runningMs() const {
  const std::scoped_lock lock(mutex_);
  return running_ ? started_.elapsedMs() : 0;
}

void LatestRunner::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || waiting_; });
    if (closing_) return;
    Job job = std::exchange(waiting_, {});
    stop_ = {};
    const std::stop_token stop = stop_.get_token();
    started_ = {};
    running_ = true;
    lock.unlock();
    try {
      std::exchange(job, {})(stop);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) onFailure_(error.what());
    }
    lock.lock();
    running_ = false;
  }
}

}  // namespace cellreel
