#include "core/engine/frames_ahead.hpp"

namespace cellreel {

std::optional<ReadFrame> FramesAhead::take(const Source& source, int frame) {
  std::unique_lock lock(mutex_);
  Coming coming = std::exchange(bySource_[source.identity()][frame], {});
  if (!coming.result.valid()) return {};
  if (coming.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    depth_ = greater(depth_, lesser(2 * depth_, engine_.backend().threads()));
  lock.unlock();
  return coming.result.get();
}

void FramesAhead::startAfter(Worker& worker, const Source& source, int frame) {
  const std::scoped_lock lock(mutex_);
  std::map<int, Coming>& frames = bySource_[source.identity()];
  // The lanes of one pass are never this far apart, so those frames are from before a seek.
  constexpr int mostApart = 32;
  std::erase_if(frames, [&](const auto& entry) {
    return entry.first < frame - mostApart || entry.first > frame + depth_ + mostApart;
  });
  // A video's channels must all be read before its next frame is.
  const int depthInTurn = bySource_.size() == 1 ? 1 : 0;
  const int last =
      std::min({frame + (source.info().readsInTurn ? depthInTurn : depth_), lastFrame_, source.frameCount() - 1});
  for (int next = frame + 1; next <= last; ++next) {
    if (frames.contains(next)) continue;
    Cache::Reservation room = engine_.hostCache().reserveIfSpare(source.size().pixels() * bytesPerPixel(source.type()));
    if (!room) return;
    waiting_.emplace_back([source, next, host = worker.allocateForUpload(source.size(), source.type())] {
      const Stopwatch clock;
      source.read(next, host);
      return ReadFrame{host, clock.elapsedMs()};
    });
    frames[next] = {std::move(room), waiting_.back().get_future()};
    if (waiting_.size() > idleReaders_ && readers_.size() < depth_ * bySource_.size())
      readers_.emplace_back([this](const std::stop_token& stop) { readUntil(stop); });
    hasWork_.notify_one();
  }
}

void FramesAhead::readUntil(const std::stop_token& stop) {
  // The frames are the parallel work, so each keeps to its thread.
  Arena alone(1, priority_);
  std::unique_lock lock(mutex_);
  for (++idleReaders_; hasWork_.wait(lock, stop, [&] { return !waiting_.empty(); }) && !stop.stop_requested();) {
    std::packaged_task<ReadFrame()> read = std::move(waiting_.front());
    waiting_.pop_front();
    --idleReaders_;
    lock.unlock();
    alone.execute([&] { std::exchange(read, {})(); });
    lock.lock();
    ++idleReaders_;
  }
}

}  // namespace cellreel
