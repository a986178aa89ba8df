#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "core/base/parallel.hpp"

namespace cellreel::gpu {

/// Throws a MemoryError or a DeviceError unless the call succeeded.
void check(cudaError_t status);

/// Set once an error has broken the card's CUDA context for good.
std::string stickyFailure(int card);

class Stream {
 public:
  explicit Stream(Priority priority);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle_); }
  cudaStream_t get() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

}  // namespace cellreel::gpu
