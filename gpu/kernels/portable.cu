#include "core/compute/ops/portable_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/kernel_families.hpp"

namespace cellreel::gpu {

void addPortableKernels(KernelTable& table) {
  addPortableOps<GpuWorker>(table);
}

}  // namespace cellreel::gpu
