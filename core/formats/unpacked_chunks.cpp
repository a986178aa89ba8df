#include "core/formats/unpacked_chunks.hpp"

#include "core/base/portable.hpp"
#include "core/base/system/machine.hpp"

namespace cellreel {
namespace {

struct ChunkSlot {
  mutable std::mutex mutex;
  mutable UnpackedChunks::Bytes bytes;
};

}  // namespace

UnpackedChunks::UnpackedChunks() : cache_(Memory::Host, lesser(std::size_t{1} << 30U, usableMemoryBytes() / 16)) {}

UnpackedChunks::Bytes UnpackedChunks::of(Key key, std::size_t bytes, const std::function<std::string()>& unpack) {
  std::unique_lock finding(mutex_);
  auto slot = cache_.find<ChunkSlot>(key);
  if (!slot) cache_.keep(key, slot = std::make_shared<const ChunkSlot>(), bytes);
  finding.unlock();
  const std::scoped_lock unpacking(slot->mutex);
  if (!slot->bytes) slot->bytes = std::make_shared<const std::string>(unpack());
  return slot->bytes;
}

}  // namespace cellreel
