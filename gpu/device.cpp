#include "gpu/device.hpp"

#include <cstdint>

namespace cellreel::gpu {
namespace {

constexpr std::size_t idlePinnedBytes = std::size_t{256} << 20U;

std::shared_ptr<void> allocatePinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return {memory, cudaFreeHost};
}

}  // namespace

Device::Device() : pinned(std::make_shared<BufferPool>(allocatePinned, idlePinnedBytes)) {
  check(cudaGetDeviceProperties(&properties, 0));
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location = {cudaMemLocationTypeDevice, 0};
  check(cudaMemPoolCreate(&pool, &wanted));
  // The frame cache sets the limit, so the pool keeps what it has.
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  // Otherwise the view could be made to wait for memory that a background lane has yet to release.
  int allowed = 0;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed));
}

}  // namespace cellreel::gpu
