#pragma once

namespace cellreel::gpu {

struct KernelCode {
  /// The compiled kernels of its source file, for each kind of card.
  const void* image = nullptr;
  const char* name = nullptr;
};

/// `kernel` is the address that a `__global__` function has on the host.
KernelCode codeOf(const void* kernel);

}  // namespace cellreel::gpu
