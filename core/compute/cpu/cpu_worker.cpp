#include "core/compute/cpu/cpu_worker.hpp"

#include <hwy/targets.h>

namespace cellreel::cpu {

CpuWorker::CpuWorker(const KernelTable& kernels, std::shared_ptr<BufferPool> pool, int threads, Priority priority)
    : Worker(kernels),
      pool_(std::move(pool)),
      threads_(threads),
      hasAvx2_((hwy::SupportedTargets() & HWY_AVX2) != 0),
      arena_(threads, priority) {}

Frame CpuWorker::allocate(Size size, PixelType type) {
  return {size, type, Memory::Host, pool_->take(size.pixels() * bytesPerPixel(type))};
}

void CpuWorker::clear(const Frame& frame) {
  constexpr std::size_t piece = 1 << 19;
  parallelFor(static_cast<int>(frame.bytes() / piece) + 1, [&](int index) {
    std::memset(frame.data<u8>() + index * piece, 0, lesser(piece, frame.bytes() - index * piece));
  });
}

int CpuWorker::mark() {
  marksMs_.push_back(clock_.elapsedMs());
  return static_cast<int>(marksMs_.size()) - 1;
}

void CpuWorker::forEachTile(Size size, Size tileSize, const std::function<void(Tile)>& body) const {
  if (size.pixels() == 0) return;
  const int across = divideUp(size.width, tileSize.width);
  parallelFor(across * divideUp(size.rows(), tileSize.height), [&](int index) {
    throwIfStopped(stopToken());
    const int left = index % across * tileSize.width;
    const int top = index / across * tileSize.height;
    body({left, top, lesser(tileSize.width, size.width - left), lesser(tileSize.height, size.rows() - top)});
  });
}

void CpuWorker::forEachBand(Size size, const std::function<void(Tile)>& body) const {
  // A small grid may stand for much work, as one word does for 32 pixels, so it too is shared among all threads.
  const auto bandPixels = static_cast<int>(clamped<std::size_t>(size.pixels() / 4 / threads_, 1 << 11, 1 << 15));
  forEachTile(size, {size.width, divideUp(bandPixels, greater(size.width, 1))}, body);
}

}  // namespace cellreel::cpu
