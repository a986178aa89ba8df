#include "gpu/device.hpp"

#include <cstdint>
#include <cstring>

namespace cellreel::gpu {
namespace {

constexpr std::size_t idlePinnedBytes = std::size_t{512} << 20U;

std::shared_ptr<void> allocatePinned(Card& card, std::size_t bytes) {
  constexpr std::size_t leastRegistered = 4U << 20U;
  if (bytes < leastRegistered) {
    void* memory = nullptr;
    card.call(CELLREEL_DRIVER(cuMemAllocHost), &memory, bytes);
    return {memory, [&card](void* address) { card.attempt(CELLREEL_DRIVER(cuMemFreeHost), address); }};
  }
  // All other work on the card waits while the driver pins, so the pages are faulted in first.
  std::shared_ptr<void> owner = allocateHostBytes(bytes);
  std::memset(owner.get(), 0, bytes);
  card.call(CELLREEL_DRIVER(cuMemHostRegister), owner.get(), bytes, 0);
  return {owner.get(), [&card, owner](void* address) { card.attempt(CELLREEL_DRIVER(cuMemHostUnregister), address); }};
}

}  // namespace

Device::Device(Card& ofCard)
    : card(ofCard),
      multiprocessors(Card::attributeOf(card.number(), CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      sharedBytesOfAMultiprocessor(
          Card::attributeOf(card.number(), CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)),
      sharedBytesOfTheDriver(Card::attributeOf(card.number(), CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)),
      pinned(std::make_shared<BufferPool>([&ofCard](std::size_t bytes) { return allocatePinned(ofCard, bytes); },
                                          idlePinnedBytes)) {
  CUmemPoolProps wanted{};
  wanted.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  wanted.location = {CU_MEM_LOCATION_TYPE_DEVICE, card.number()};
  card.call(CELLREEL_DRIVER(cuMemPoolCreate), &pool, &wanted);
  // The frame cache sets the limit, so the pool keeps what it has.
  std::uint64_t keep = UINT64_MAX;
  card.call(CELLREEL_DRIVER(cuMemPoolSetAttribute), pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
  // Otherwise the view could be made to wait for memory that a background lane has yet to release.
  int allowed = 0;
  card.call(CELLREEL_DRIVER(cuMemPoolSetAttribute), pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &allowed);
}

Device::~Device() {
  card.attempt(CELLREEL_DRIVER(cuMemPoolDestroy), pool);
}

}  // namespace cellreel::gpu
