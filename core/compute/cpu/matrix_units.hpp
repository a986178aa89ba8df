#pragma once

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/ops/tensor_ops.hpp"

namespace cellreel::cpu {

/// Whether the processor has Intel's AMX, and the system lets this program use it.
bool hasMatrixUnits();

/// A layer that `mayRound`, in bfloat16. `added` may be empty. See `op::AddAndConvolve` and `op::ConvolveAndPool`.
op::FineAndPooled convolveOnMatrixUnits(CpuWorker& worker, const op::Convolve& op, const op::Tensor& added,
                                        bool pooling);

}  // namespace cellreel::cpu
