#include "core/compute/cpu/kernels.hpp"
#include "core/compute/ops/portable_ops.hpp"

namespace cellreel::cpu {

void addPortableKernels(KernelTable& table) {
  addPortableOps<CpuWorker>(table);
}

}  // namespace cellreel::cpu
