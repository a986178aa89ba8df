#pragma once

#include "core/base/buffer_pool.hpp"
#include "gpu/card.hpp"

namespace cellreel::gpu {

/// What all workers of one backend share. Frames keep it alive.
struct Device {
  explicit Device(Card& ofCard);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  Card& card;
  int multiprocessors;
  std::size_t sharedBytesOfAMultiprocessor;
  /// Of those, for each block.
  std::size_t sharedBytesOfTheDriver;
  CUmemoryPool pool = nullptr;
  std::shared_ptr<BufferPool> pinned;
  std::atomic<std::size_t> downloadedImageBytes = 0;
  std::atomic<std::size_t> downloadedTableBytes = 0;
};

}  // namespace cellreel::gpu
