#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/key.hpp"
#include "core/base/memory.hpp"

namespace cellreel {

class Store;

/// One byte budget. Working sets are reserved from it, and finished results fill the rest, least recently used out
/// first. Safe from any thread.
class Cache : public std::enable_shared_from_this<Cache> {
 public:
  /// The bytes go back when the last copy dies.
  using Reservation = std::shared_ptr<void>;

  struct Usage {
    std::size_t cachedBytes = 0;
    std::size_t reservedBytes = 0;
    std::size_t budgetBytes = 0;
    /// How much finished results may take now.
    std::size_t roomBytes = 0;
  };

  Cache(Memory memory, std::size_t budgetBytes, std::shared_ptr<Store> store = nullptr)
      : memory_(memory), store_(std::move(store)), usage_{0, 0, budgetBytes, 0} {}

  /// Throws a MemoryError that names the budget needed, unless `bytes` fit and leave `spareBytes` for others.
  Reservation reserve(std::size_t bytes, std::size_t spareBytes = 0);

  /// What work may take that only saves time. It leaves half of the budget to the work that must be done.
  std::size_t spareBytes() const;
  /// Null unless the bytes are spare.
  Reservation reserveIfSpare(std::size_t bytes);

  /// One key always names one type.
  template <class T>
  std::shared_ptr<const T> find(Key key) {
    return std::static_pointer_cast<const T>(findAny(key));
  }
  void keep(Key key, std::shared_ptr<const void> value, std::size_t bytes);

  /// The frames for which this key has an entry.
  std::vector<int> framesOf(Key key) const;
  /// Drops those entries.
  void forget(Key key);
  void clear();
  /// For memory that runs out within the budget: halves what is cached, for good. False if nothing was.
  bool shrink();
  Usage usage() const;
  /// Where the entries of `persistent.hpp` go too, or null.
  Store* store() const { return store_.get(); }

 private:
  struct Entry {
    Key key;
    std::shared_ptr<const void> value;
    std::size_t bytes = 0;
  };
  using Entries = std::list<Entry>;

  std::shared_ptr<const void> findAny(Key key);
  /// These need the lock.
  Reservation take(std::size_t bytes);
  void evict();

  Memory memory_;
  std::shared_ptr<Store> store_;
  mutable std::mutex mutex_;
  Usage usage_;
  std::size_t mostCachedBytes_ = SIZE_MAX;
  Entries entries_;  // most recently used first
  std::map<Key, Entries::iterator> index_;
};

}  // namespace cellreel
