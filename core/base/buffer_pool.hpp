#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace cellreel {

/// Reuses buffers, because faulting in or pinning a fresh frame costs more than most stages, and threads that ask the
/// GPU's driver for memory wait for each other.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t)>;

  BufferPool(Allocate allocate, std::size_t idleLimitBytes);
  std::shared_ptr<void> take(std::size_t bytes);
  /// Until the next round, idle buffers and those that are taken in this one share the limit. Returns the bytes that
  /// stay idle.
  std::size_t beginRound(std::size_t limitBytes);

 private:
  struct Buffer {
    std::size_t bytes = 0;
    std::shared_ptr<void> memory;
    /// When it was last taken.
    std::size_t round = 0;
  };
  void giveBack(Buffer buffer);
  void freeSurplus();

  Allocate allocate_;
  std::size_t limitBytes_;
  std::mutex mutex_;
  std::deque<Buffer> idle_;  // most recently used first
  std::size_t idleBytes_ = 0;
  std::size_t round_ = 0;
  std::size_t takenBytes_ = 0;
};

/// Uninitialised and aligned for any vector.
std::shared_ptr<void> allocateHostBytes(std::size_t bytes);

}  // namespace cellreel
