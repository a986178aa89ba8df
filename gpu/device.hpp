#pragma once

#include <atomic>

#include "core/base/buffer_pool.hpp"
#include "gpu/runtime.hpp"

namespace cellreel::gpu {

/// What all workers share. Frames keep it alive.
struct Device {
  Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() { cudaMemPoolDestroy(pool); }

  cudaDeviceProp properties{};
  cudaMemPool_t pool = nullptr;
  std::shared_ptr<BufferPool> pinned;
  std::atomic<std::size_t> downloadedImageBytes = 0;
  std::atomic<std::size_t> downloadedTableBytes = 0;
};

}  // namespace cellreel::gpu
