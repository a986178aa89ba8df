#include "core/base/buffer_pool.hpp"

#include <algorithm>
#include <new>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/system/machine.hpp"
#include "core/base/text.hpp"

namespace cellreel {
namespace {
constexpr std::size_t maxIdleBuffers = 256;
constexpr std::size_t vectorBytes = 64;
constexpr std::size_t hugePageBytes = std::size_t{2} << 20U;
}  // namespace

BufferPool::BufferPool(Allocate allocate, std::size_t idleLimitBytes)
    : allocate_(std::move(allocate)), limitBytes_(idleLimitBytes) {}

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
    buffer.round = round_;
    if (round_ > 0) takenBytes_ += bytes;
    freeSurplus();
  }
  if (!buffer.memory) buffer.memory = allocate_(bytes);
  void* address = buffer.memory.get();
  return {address, [pool = shared_from_this(), buffer = std::move(buffer)](void*) mutable {
            pool->giveBack(std::move(buffer));
          }};
}

void BufferPool::giveBack(Buffer buffer) {
  const std::scoped_lock lock(mutex_);
  if (round_ > 0 && buffer.round == round_) takenBytes_ -= buffer.bytes;
  idleBytes_ += buffer.bytes;
  idle_.push_front(std::move(buffer));
  freeSurplus();
}

std::size_t BufferPool::beginRound(std::size_t limitBytes) {
  const std::scoped_lock lock(mutex_);
  ++round_;
  takenBytes_ = 0;
  limitBytes_ = limitBytes;
  freeSurplus();
  return idleBytes_;
}

void BufferPool::freeSurplus() {
  while (!idle_.empty() && (idleBytes_ + takenBytes_ > limitBytes_ || idle_.size() > maxIdleBuffers)) {
    idleBytes_ -= idle_.back().bytes;
    idle_.pop_back();
  }
}

std::shared_ptr<void> allocateHostBytes(std::size_t bytes) {
  const bool isLarge = bytes >= 2 * hugePageBytes;
  const std::align_val_t alignment{isLarge ? hugePageBytes : vectorBytes};
  void* memory = ::operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr)
    throw MemoryError("The computer has no " + formatBytes(bytes) + " of memory left for a frame.");
  if (isLarge) askForHugePages(memory, bytes);
  return {memory, [alignment](void* address) { ::operator delete(address, alignment); }};
}

}  // namespace cellreel
