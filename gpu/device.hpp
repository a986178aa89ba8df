#pragma once

#include <atomic>

#include "core/base/buffer_pool.hpp"
#include "gpu/runtime.hpp"

namespace cellreel::gpu {

/// What all workers share. Frames keep it alive.
struct Device {
  explicit Device(int number);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { cudaMemPoolDestroy(pool); }

  /// Streams, events and launches go to the card that their thread selected last.
  void select() const { check(cudaSetDevice(card)); }

  int card;
  cudaDeviceProp properties{};
  cudaMemPool_t pool = nullptr;
  std::shared_ptr<BufferPool> pinned;
  std::atomic<std::size_t> downloadedImageBytes = 0;
  std::atomic<std::size_t> downloadedTableBytes = 0;
};

}  // namespace cellreel::gpu
