#include "core/base/buffer_pool.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {
constexpr std::size_t maxIdleBuffers = 256;
constexpr std::align_val_t vectorAlignment{64};
}  // namespace

BufferPool::BufferPool(Allocate allocate, std::size_t idleLimitBytes)
    : allocate_(std::move(allocate)), idleLimitBytes_(idleLimitBytes) {}

std::shared_ptr<void> BufferPool::take(std::size_t bytes) {
  Buffer buffer{bytes, nullptr};
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(idle_, bytes, &Buffer::bytes);
    if (found != idle_.end()) {
      buffer = std::move(*found);
      idle_.erase(found);
      idleBytes_ -= bytes;
    }
  }
  if (!buffer.memory) buffer.memory = allocate_(bytes);
  void* address = buffer.memory.get();
  return {address, [pool = shared_from_this(), buffer = std::move(buffer)](void*) mutable {
            pool->giveBack(std::move(buffer));
          }};
}

void BufferPool::giveBack(Buffer buffer) {
  const std::scoped_lock lock(mutex_);
  idleBytes_ += buffer.bytes;
  idle_.push_front(std::move(buffer));
  while (idleBytes_ > idleLimitBytes_ || idle_.size() > maxIdleBuffers) {
    idleBytes_ -= idle_.back().bytes;
    idle_.pop_back();
  }
}

std::shared_ptr<void> allocateHostBytes(std::size_t bytes) {
  void* memory = ::operator new(bytes, vectorAlignment, std::nothrow);
  if (memory == nullptr)
    throw MemoryError("The computer has no " + formatBytes(bytes) + " of memory left for a frame.");
  return {memory, [](void* address) { ::operator delete(address, vectorAlignment); }};
}

}  // namespace cellreel
