#pragma once

#include "core/compute/backend.hpp"

namespace cellreel {

/// With `threads` 0, every hardware thread is used. The buffers that wait for reuse stay small beside `budgetBytes`.
std::shared_ptr<Backend> makeCpuBackend(int threads = 0, std::size_t budgetBytes = 0);

const KernelTable& cpuKernels();

}  // namespace cellreel
