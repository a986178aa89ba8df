#include "gpu/gpu_worker.hpp"

namespace cellreel::gpu {

void GpuWorker::copyByKernel(const Frame& from, const Frame& to) {
  const auto* in = from.data<const u32>();
  auto* out = to.data<u32>();
  device_->select();
  forEachPixel({static_cast<int>(from.size().pixels()), 1}, [=] __device__(int index, int) { out[index] = in[index]; });
}

}  // namespace cellreel::gpu
