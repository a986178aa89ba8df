#pragma once

#include <functional>

#include "core/base/cache.hpp"

namespace cellreel {

/// A movie's chunks that hold several planes, so that each is unpacked once and not for every plane. Safe from any
/// thread.
class UnpackedChunks {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  UnpackedChunks();

  /// Planes are read in turn, so chunks beyond these bytes of one plane would only push out those before them.
  std::size_t mostBytesOfAPlane() const { return cache_.usage().budgetBytes / 2; }
  /// Threads that want the same chunk wait for the first.
  Bytes of(Key key, std::size_t bytes, const std::function<std::string()>& unpack);

 private:
  std::mutex mutex_;
  Cache cache_;
};

}  // namespace cellreel
