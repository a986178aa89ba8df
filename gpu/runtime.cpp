#include "gpu/runtime.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>

#include "core/base/error.hpp"

namespace cellreel::gpu {
namespace {

/// Each card has a context of its own, so one may break while the others go on.
std::atomic<cudaError_t>& stickyErrorOf(int card) {
  constexpr int mostCards = 64;
  static std::array<std::atomic<cudaError_t>, mostCards> errors{};
  return errors.at(card);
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
  int card = 0;
  cudaGetDevice(&card);
  stickyErrorOf(card) = status;
  throw DeviceError(stickyFailure(card));
}

std::string stickyFailure(int card) {
  const cudaError_t error = stickyErrorOf(card);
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
