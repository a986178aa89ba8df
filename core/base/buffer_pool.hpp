#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace cellreel {

/// Reuses host buffers, because faulting in or pinning a fresh frame costs more than most stages.
class BufferPool : public std::enable_shared_from_this<BufferPool> {
 public:
  using Allocate = std::function<std::shared_ptr<void>(std::size_t)>;

  BufferPool(Allocate allocate, std::size_t idleLimitBytes);
  std::shared_ptr<void> take(std::size_t bytes);

 private:
  struct Buffer {
    std::size_t bytes = 0;
    std::shared_ptr<void> memory;
  };
  void giveBack(Buffer buffer);

  Allocate allocate_;
  std::size_t idleLimitBytes_;
  std::mutex mutex_;
  std::deque<Buffer> idle_;  // most recently used first
  std::size_t idleBytes_ = 0;
};

/// Uninitialised and aligned for any vector.
std::shared_ptr<void> allocateHostBytes(std::size_t bytes);

}  // namespace cellreel
