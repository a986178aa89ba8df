#include "gpu/kernel_code.hpp"

#include <cstdlib>
#include <map>

namespace cellreel::gpu {
namespace {

/// It is filled before `main`, and only read from then on.
std::map<const void*, KernelCode>& knownKernels() {
  static auto& known = *new std::map<const void*, KernelCode>;
  return known;
}

/// As the toolkit's fatbinary_section.h has it.
struct ImageWrapper {
  int magic;
  int version;
  const void* image;
};

}  // namespace

KernelCode codeOf(const void* kernel) {
  return knownKernels().at(kernel);
}

// nvcc makes each source announce its kernels to NVIDIA's runtime, whose licence does not go with the GPL. These stand
// in for it. They are hidden, since another library in the process may bring the real one.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#pragma GCC visibility push(hidden)
extern "C" {

void* __cudaRegisterFatBinary(void* wrapper) {
  return wrapper;
}

void __cudaRegisterFunction(const ImageWrapper* wrapper, const void* kernel, const char* name) {
  knownKernels()[kernel] = {wrapper->image, name};
}

void __cudaRegisterFatBinaryEnd() {}
void __cudaRegisterVar() {}
void __cudaUnregisterFatBinary() {}

// Only a launch by `<<<>>>` would come here.
void __cudaPopCallConfiguration() {
  std::abort();
}
[[gnu::alias("__cudaPopCallConfiguration")]] void __cudaGetKernel();
[[gnu::alias("__cudaPopCallConfiguration")]] void __cudaLaunchKernel();
[[gnu::alias("__cudaPopCallConfiguration")]] void cudaLaunchKernel();
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace cellreel::gpu
