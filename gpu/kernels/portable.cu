#include "core/compute/ops/portable_ops.hpp"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {

void addPortableKernels(KernelTable& table) {
  addPortableOps<GpuWorker>(table);
}

}  // namespace cellreel::gpu
