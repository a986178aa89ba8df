#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/portable_ops.hpp"

namespace cellreel::cpu {

void addPortableKernels(KernelTable& table) {
  addPortableOps<CpuWorker>(table);
}

}  // namespace cellreel::cpu
