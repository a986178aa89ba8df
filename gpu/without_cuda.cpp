#include "gpu/gpu_backend.hpp"
#include "gpu/interop.hpp"

namespace cellreel {

int gpuCount() {
  return 0;
}

GpuProbe probeCard(int /*card*/) {
  return {nullptr, "Cellreel was built without the CUDA Toolkit."};
}

const KernelTable* gpuKernels() {
  return nullptr;
}

std::unique_ptr<FramePresenter> makeInteropPresenter() {
  return nullptr;
}

}  // namespace cellreel
