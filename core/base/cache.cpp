#include "core/base/cache.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {

Cache::Reservation Cache::reserve(std::size_t bytes, std::size_t spareBytes) {
  const std::scoped_lock lock(mutex_);
  if (const std::size_t needed = usage_.reservedBytes + bytes + spareBytes; needed > usage_.budgetBytes) {
    const bool host = memory_ == Memory::Host;
    const std::string message = fmt::format(
        "This work needs {} of {}memory, and the budget is {}. Start with {} {}M or more.", formatBytes(needed),
        host ? "" : "GPU ", formatBytes(usage_.budgetBytes), host ? "--memory" : "--gpu-memory", (needed >> 20U) + 1);
    if (host) throw MemoryError(message);
    throw GpuMemoryError(message);
  }
  return take(bytes);
}

std::size_t Cache::spareBytes() const {
  const std::scoped_lock lock(mutex_);
  return usage_.budgetBytes / 2 - lesser(usage_.budgetBytes / 2, usage_.reservedBytes);
}

Cache::Reservation Cache::reserveIfSpare(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  return usage_.reservedBytes + bytes <= usage_.budgetBytes / 2 ? take(bytes) : nullptr;
}

Cache::Reservation Cache::take(std::size_t bytes) {
  usage_.reservedBytes += bytes;
  evict();
  return {this, [self = shared_from_this(), bytes](void* /*cache*/) {
            const std::scoped_lock releasing(self->mutex_);
            self->usage_.reservedBytes -= bytes;
          }};
}

std::shared_ptr<const void> Cache::findAny(Key key) {
  const std::scoped_lock lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end()) return nullptr;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

void Cache::keep(Key key, std::shared_ptr<const void> value, std::size_t bytes) {
  constexpr std::size_t overheadBytes = 256;
  const std::scoped_lock lock(mutex_);
  if (const auto old = index_.find(key); old != index_.end()) {
    usage_.cachedBytes -= old->second->bytes;
    entries_.erase(old->second);
  }
  entries_.push_front({key, std::move(value), greater(bytes, overheadBytes)});
  index_[key] = entries_.begin();
  usage_.cachedBytes += entries_.front().bytes;
  evict();
}

std::vector<int> Cache::framesOf(Key key) const {
  const std::scoped_lock lock(mutex_);
  std::vector<int> frames;
  for (auto entry = index_.lower_bound(key.at(0)); entry != index_.end() && entry->first.at(0) == key.at(0); ++entry)
    frames.push_back(entry->first.frame);
  return frames;
}

void Cache::forget(Key key) {
  const std::scoped_lock lock(mutex_);
  for (auto entry = index_.lower_bound(key.at(0)); entry != index_.end() && entry->first.at(0) == key.at(0);) {
    usage_.cachedBytes -= entry->second->bytes;
    entries_.erase(entry->second);
    entry = index_.erase(entry);
  }
}

void Cache::clear() {
  Entries freedOutsideTheLock;
  const std::scoped_lock lock(mutex_);
  freedOutsideTheLock.swap(entries_);
  index_.clear();
  usage_.cachedBytes = 0;
}

bool Cache::shrink() {
  const std::scoped_lock lock(mutex_);
  if (entries_.empty()) return false;
  mostCachedBytes_ = usage_.cachedBytes / 2;
  evict();
  return true;
}

Cache::Usage Cache::usage() const {
  const std::scoped_lock lock(mutex_);
  Usage usage = usage_;
  usage.roomBytes = lesser(mostCachedBytes_, usage.budgetBytes - usage.reservedBytes);
  return usage;
}

void Cache::evict() {
  while (!entries_.empty() &&
         (usage_.cachedBytes > mostCachedBytes_ || usage_.cachedBytes + usage_.reservedBytes > usage_.budgetBytes)) {
    usage_.cachedBytes -= entries_.back().bytes;
    index_.erase(entries_.back().key);
    entries_.pop_back();
  }
}

}  // namespace cellreel
