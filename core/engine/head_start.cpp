#include "core/engine/head_start.hpp"

#include <future>
#include <thread>

#include "core/base/stopwatch.hpp"

namespace cellreel {
namespace {

class EarlyFrames {
 public:
  EarlyFrames(const Source& source, FrameRange range, Cache& memory, int threads)
      : source_(source), memory_(memory), next_(range.first), last_(range.last) {
    for (int thread = 0; thread < threads; ++thread)
      readers_.emplace_back([this](const std::stop_token& stop) {
        // The frames are the parallel work, so each keeps to its thread.
        Arena(1, Priority::Background).execute([&] {
          while (!stop.stop_requested() && readAnother()) {
          }
        });
      });
  }

  /// False if the frame was not begun, or has made room for other work.
  bool handOver(int time, const Frame& frame) {
    std::unique_lock lock(mutex_);
    std::future<void> reading = std::exchange(frames_[time], {});
    lock.unlock();
    if (!reading.valid()) return false;
    reading.get();
    const auto early = memory_.find<Frame>(keyAt(time));
    memory_.forget(keyAt(time));
    if (early) std::memcpy(frame.data(), early->data(), frame.bytes());
    return early != nullptr;
  }

 private:
  Key keyAt(int time) const { return keyOf("early", source_.identity(), time); }

  /// False once that is no longer worth it.
  bool readAnother() {
    constexpr std::size_t mostBytes = std::size_t{1} << 30U;
    // Quicker frames would take as long to fault in and to copy.
    constexpr double mostBytesInAMs = 600'000;
    const std::size_t bytes = source_.size().pixels() * bytesPerPixel(source_.type());
    std::unique_lock lock(mutex_);
    while (frames_.contains(next_)) ++next_;
    bytesBegun_ += bytes;
    if (next_ > last_ || bytesBegun_ > lesser(mostBytes, memory_.usage().budgetBytes / 8)) return false;
    std::packaged_task read([this, bytes, time = next_] {
      memory_.keep(keyAt(time), std::make_shared<const Frame>(source_.read(time)), bytes);
    });
    frames_[next_] = read.get_future();
    lock.unlock();
    const Stopwatch clock;
    read();
    return static_cast<double>(bytes) < mostBytesInAMs * clock.elapsedMs();
  }

  Source source_;
  Cache& memory_;
  std::mutex mutex_;
  int next_;
  int last_;
  std::size_t bytesBegun_ = 0;
  /// Without a state once it has been asked for.
  std::map<int, std::future<void>> frames_;
  /// Last, so that they are waited for first.
  std::vector<std::jthread> readers_;
};

}  // namespace

Source withHeadStart(Engine& cpu, const Source& source, FrameRange range) {
  // Two threads are left to whatever the caller waits for.
  const int threads = source.info().readsInTurn ? 0 : cpu.backend().threads() - 2;
  const auto early = std::make_shared<EarlyFrames>(source, range, cpu.hostCache(), threads);
  const std::string own = source.skipping({}).identity();
  return source.suppliedBy([early, own](const Source& reader, int time, const Frame& frame) {
    return reader.skipping({}).identity() == own && early->handOver(time, frame);
  });
}

}  // namespace cellreel
