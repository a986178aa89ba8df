#include "gpu/runtime.hpp"

#include <fmt/core.h>

#include <atomic>

#include "core/base/error.hpp"

namespace cellreel::gpu {
namespace {

std::atomic<cudaError_t>& stickyError() {
  static std::atomic<cudaError_t> error = cudaSuccess;
  return error;
}

}  // namespace

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation)
    throw GpuMemoryError(
        "The GPU is out of memory. Close other programs that use it, lower --gpu-memory, or use the CPU.");
  // Only an error that has broken the context fails every later call too.
  if (cudaDeviceSynchronize() == cudaSuccess)
    throw DeviceError(fmt::format("The GPU reported an error: {}.", cudaGetErrorString(status)));
  stickyError() = status;
  throw DeviceError(stickyFailure());
}

std::string stickyFailure() {
  const cudaError_t error = stickyError();
  return error == cudaSuccess
             ? std::string()
             : fmt::format("The GPU failed ({}) and is off until Cellreel restarts.", cudaGetErrorString(error));
}

Stream::Stream(Priority priority) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
  check(cudaStreamCreateWithPriority(&handle_, cudaStreamNonBlocking,
                                     priority == Priority::Interactive ? highest : lowest));
}

}  // namespace cellreel::gpu
