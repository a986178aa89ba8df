#pragma once

#include "core/compute/backend.hpp"

namespace cellreel {

/// Starts CUDA on the first card. It never throws: without a usable GPU it says why.
GpuProbe probeGpu();

/// Null in a build without CUDA.
const KernelTable* gpuKernels();

}  // namespace cellreel
