#include "core/engine/frame_cache.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace cellreel {

FrameCache::Reservation FrameCache::reserve(std::size_t bytes, std::size_t spareBytes) {
  const std::scoped_lock lock(mutex_);
  if (const std::size_t needed = usage_.reservedBytes + bytes + spareBytes; needed > usage_.budgetBytes) {
    const bool host = memory_ == Memory::Host;
    const std::string message = fmt::format(
        "This work needs {} of {}memory, and the budget is {}. Start with {} {}M or more.", formatBytes(needed),
        host ? "" : "GPU ", formatBytes(usage_.budgetBytes), host ? "--memory" : "--gpu-memory", (needed >> 20U) + 1);
    if (host) throw MemoryError(message);
    throw GpuMemoryError(message);
  }
  usage_.reservedBytes += bytes;
  evict();
  return {this, [self = shared_from_this(), bytes](void* /*cache*/) {
            const std::scoped_lock releasing(self->mutex_);
            self->usage_.reservedBytes -= bytes;
          }};
}

Frame FrameCache::find(FrameKey key) {
  const std::scoped_lock lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end()) return {};
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->second;
}

void FrameCache::insert(FrameKey key, const Frame& frame) {
  const std::scoped_lock lock(mutex_);
  if (index_.contains(key)) return;
  entries_.emplace_front(key, frame);
  index_[key] = entries_.begin();
  usage_.cachedBytes += frame.bytes();
  evict();
}

std::vector<int> FrameCache::framesOf(ChainKey chain) const {
  const std::scoped_lock lock(mutex_);
  std::vector<int> frames;
  for (auto entry = index_.lower_bound({chain, 0}); entry != index_.end() && entry->first.chain == chain; ++entry)
    frames.push_back(entry->first.frame);
  return frames;
}

void FrameCache::clear() {
  Entries freedOutsideTheLock;
  const std::scoped_lock lock(mutex_);
  freedOutsideTheLock.swap(entries_);
  index_.clear();
  usage_.cachedBytes = 0;
}

bool FrameCache::shrink() {
  const std::scoped_lock lock(mutex_);
  if (entries_.empty()) return false;
  mostCachedBytes_ = usage_.cachedBytes / 2;
  evict();
  return true;
}

FrameCache::Usage FrameCache::usage() const {
  const std::scoped_lock lock(mutex_);
  Usage usage = usage_;
  usage.roomBytes = lesser(mostCachedBytes_, usage.budgetBytes - usage.reservedBytes);
  return usage;
}

void FrameCache::evict() {
  while (!entries_.empty() &&
         (usage_.cachedBytes > mostCachedBytes_ || usage_.cachedBytes + usage_.reservedBytes > usage_.budgetBytes)) {
    usage_.cachedBytes -= entries_.back().second.bytes();
    index_.erase(entries_.back().first);
    entries_.pop_back();
  }
}

}  // namespace cellreel
