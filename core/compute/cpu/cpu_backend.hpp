#pragma once

#include "core/compute/backend.hpp"

namespace cellreel {

/// With `threads` 0, every hardware thread is used.
std::shared_ptr<Backend> makeCpuBackend(int threads = 0);

const KernelTable& cpuKernels();

}  // namespace cellreel
