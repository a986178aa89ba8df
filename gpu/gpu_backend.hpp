#pragma once

#include "core/compute/backend.hpp"

namespace cellreel {

int gpuCount();

/// Starts CUDA on a card. It never throws: without a usable GPU it says why.
GpuProbe probeCard(int card);

inline GpuProbe probeGpu() {
  return probeCard(0);
}

/// Null in a build without CUDA.
const KernelTable* gpuKernels();

}  // namespace cellreel
