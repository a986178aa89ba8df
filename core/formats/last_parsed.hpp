#pragma once

#include <functional>
#include <mutex>

#include "core/formats/binary_file.hpp"

namespace cellreel {

/// Keeps what was read from the last file while that stays as it is. A batch opens a file once for each position, and
/// would otherwise take a time that grows with the square of their number.
template <class T>
class LastParsed {
 public:
  std::shared_ptr<const T> of(const Path& file, const std::function<std::shared_ptr<const T>()>& parse) {
    // The clock of a file that changed just now may not show the next change.
    const auto aMomentAgo = std::filesystem::file_time_type::clock::now() - std::chrono::milliseconds(50);
    if (const FileState state = stateOf(file); StillRecording::holds() || state.error || state.written > aMomentAgo)
      return parse();
    const std::string stamp = file.string() + "\n" + fullPath(file).string() + "\n" + stampOf(file);
    std::unique_lock lock(mutex_);
    if (stamp == stamp_) return parsed_;
    lock.unlock();
    auto parsed = parse();
    lock.lock();
    stamp_ = stamp;
    return parsed_ = std::move(parsed);
  }

 private:
  std::mutex mutex_;
  std::string stamp_;
  std::shared_ptr<const T> parsed_;
};

}  // namespace cellreel
