#include "core/cpu/cpu_worker.hpp"
#include "core/cpu/kernel_families.hpp"
#include "core/ops/portable_ops.hpp"

namespace cellreel::cpu {

void addPortableKernels(KernelTable& table) {
  addPortableOps<CpuWorker>(table);
}

}  // namespace cellreel::cpu
