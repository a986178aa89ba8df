#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/frame/frame.hpp"

namespace cellreel {

/// Stands for a source and every stage and value up to one point of a chain, on one backend.
using ChainKey = u64;

struct FrameKey {
  ChainKey chain = 0;
  int frame = 0;
  auto operator<=>(const FrameKey&) const = default;
};

/// One byte budget. Working sets are reserved from it, and finished frames fill the rest, least recently used out
/// first.
class FrameCache : public std::enable_shared_from_this<FrameCache> {
 public:
  /// The bytes go back when the last copy dies.
  using Reservation = std::shared_ptr<void>;

  struct Usage {
    std::size_t cachedBytes = 0;
    std::size_t reservedBytes = 0;
    std::size_t budgetBytes = 0;
    /// How much finished frames may take now.
    std::size_t roomBytes = 0;
  };

  FrameCache(Memory memory, std::size_t budgetBytes) : memory_(memory), usage_{0, 0, budgetBytes, 0} {}

  /// Throws a MemoryError that names the budget needed, unless `bytes` fit and leave `spareBytes` for others.
  Reservation reserve(std::size_t bytes, std::size_t spareBytes = 0);

  Frame find(FrameKey key);
  void insert(FrameKey key, const Frame& frame);
  std::vector<int> framesOf(ChainKey chain) const;
  void clear();
  /// For memory that runs out within the budget: halves what is cached, for good. False if nothing was.
  bool shrink();
  Usage usage() const;

 private:
  using Entries = std::list<std::pair<FrameKey, Frame>>;
  void evict();

  Memory memory_;
  mutable std::mutex mutex_;
  Usage usage_;
  std::size_t mostCachedBytes_ = SIZE_MAX;
  Entries entries_;  // most recently used first
  std::map<FrameKey, Entries::iterator> index_;
};

}  // namespace cellreel
