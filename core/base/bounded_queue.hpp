#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>

#include "core/base/error.hpp"

namespace cellreel {

/// Hands items from one thread to another. Waiting ends with `Cancelled` when `stop` is requested.
template <class Item>
class BoundedQueue {
 public:
  BoundedQueue(std::size_t capacity, std::stop_token stop) : capacity_(capacity), stop_(std::move(stop)) {}

  void push(Item item) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop_, [&] { return items_.size() < capacity_; })) throw Cancelled();
    items_.push_back(std::move(item));
    changed_.notify_all();
  }

  Item pop() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop_, [&] { return !items_.empty(); })) throw Cancelled();
    Item item = std::move(items_.front());
    items_.pop_front();
    changed_.notify_all();
    return item;
  }

 private:
  std::size_t capacity_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Item> items_;
};

}  // namespace cellreel
