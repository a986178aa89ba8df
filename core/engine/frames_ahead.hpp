#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <thread>

#include "core/engine/engine.hpp"

namespace cellreel {

/// A source's frame in host memory.
struct ReadFrame {
  Frame pixels;
  /// On whichever thread it was read.
  double readMs = 0;
};

/// Reads the frames after the one that is asked for on other threads, for lanes that go through a movie in order. It
/// takes more threads as long as the lanes have to wait, and only memory that is spare. Safe from any thread.
class FramesAhead {
 public:
  FramesAhead(Engine& engine, Priority priority, int lastFrame = INT_MAX)
      : engine_(engine), priority_(priority), lastFrame_(lastFrame) {}

  /// Nothing unless the frame was begun, and the caller then reads it.
  std::optional<ReadFrame> take(const Source& source, int frame);
  void startAfter(Worker& worker, const Source& source, int frame);

 private:
  struct Coming {
    Cache::Reservation room;
    /// Without a state once it has been asked for.
    std::future<ReadFrame> result;
  };

  void readUntil(const std::stop_token& stop);

  Engine& engine_;
  Priority priority_;
  int lastFrame_;
  std::mutex mutex_;
  int depth_ = 2;
  std::map<std::string, std::map<int, Coming>> bySource_;
  std::deque<std::packaged_task<ReadFrame()>> waiting_;
  std::condition_variable_any hasWork_;
  std::size_t idleReaders_ = 0;
  /// Starting a thread takes as long as reading a small frame, so they stay. Last, so that they are waited for first.
  std::vector<std::jthread> readers_;
};

}  // namespace cellreel
