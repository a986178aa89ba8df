#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace cellreel {

/// Small results that are costly to find again, under a budget; the least recently used go first. Safe from any thread.
class Memo {
 public:
  explicit Memo(std::size_t budgetBytes) : budgetBytes_(budgetBytes) {}

  /// One key always names one type.
  template <class T>
  std::shared_ptr<const T> find(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return std::static_pointer_cast<const T>(found->second->value);
  }

  /// The newest entry stays, whatever its size.
  void keep(const std::string& key, std::shared_ptr<const void> value, std::size_t bytes) {
    constexpr std::size_t overhead = 256;
    const std::scoped_lock lock(mutex_);
    if (index_.contains(key)) return;
    entries_.push_front({key, std::move(value), bytes + overhead});
    index_[key] = entries_.begin();
    for (usedBytes_ += entries_.front().bytes; usedBytes_ > budgetBytes_ && entries_.size() > 1; entries_.pop_back()) {
      usedBytes_ -= entries_.back().bytes;
      index_.erase(entries_.back().key);
    }
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const void> value;
    std::size_t bytes = 0;
  };

  std::size_t budgetBytes_;
  std::size_t usedBytes_ = 0;
  std::mutex mutex_;
  std::list<Entry> entries_;
  std::map<std::string, std::list<Entry>::iterator> index_;
};

}  // namespace cellreel
