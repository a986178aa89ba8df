#include "gpu/device.hpp"

#include <cstdint>

namespace cellreel::gpu {
namespace {

constexpr std::size_t idlePinnedBytes = std::size_t{512} << 20U;

std::shared_ptr<void> allocatePinned(int card, std::size_t bytes) {
  check(cudaSetDevice(card));  // or the reading thread would start a context on the first card
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return {memory, cudaFreeHost};
}

}  // namespace

Device::Device(int number)
    : card(number),
      pinned(std::make_shared<BufferPool>([number](std::size_t bytes) { return allocatePinned(number, bytes); },
                                          idlePinnedBytes)) {
  select();
  check(cudaGetDeviceProperties(&properties, card));
  cudaMemPoolProps wanted{};
  wanted.allocType = cudaMemAllocationTypePinned;
  wanted.location = {cudaMemLocationTypeDevice, card};
  check(cudaMemPoolCreate(&pool, &wanted));
  // The frame cache sets the limit, so the pool keeps what it has.
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  // Otherwise the view could be made to wait for memory that a background lane has yet to release.
  int allowed = 0;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed));
}

}  // namespace cellreel::gpu
