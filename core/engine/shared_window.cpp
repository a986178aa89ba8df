#include "core/engine/shared_window.hpp"

namespace cellreel {

bool SharedWindow::Turn::leavesToAnother(int node, Key key) {
  const std::scoped_lock lock(window_.mutex_);
  const auto [entry, isNew] = window_.frames_.try_emplace({key, node});
  if (isNew)
    entry->second = promised_[node][key].get_future();
  else
    awaited_[node][key.frame] = entry->second;
  return !isNew;
}

void SharedWindow::Turn::exchange(int node, std::map<int, Frame>& frames) {
  for (auto& [key, promise] : promised_[node]) promise.set_value(frames.at(key.frame));
  promised_.erase(node);
  for (const auto& [frame, coming] : awaited_[node]) frames[frame] = coming.get();
}

void SharedWindow::Turn::fail(const std::exception_ptr& error) {
  const std::scoped_lock lock(window_.mutex_);
  for (auto& [node, promises] : promised_)
    for (auto& [key, promise] : promises) {
      window_.frames_.erase({key, node});
      promise.set_exception(error);
    }
  promised_.clear();
}

void SharedWindow::dropBefore(int frame) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(frames_, [&](const auto& entry) { return entry.first.first.frame < frame; });
}

}  // namespace cellreel
