#pragma once

#include <cuda.h>

#include <bit>
#include <string>

// NVIDIA's driver is loaded when it is first needed, and nothing of NVIDIA's is linked in.
namespace cellreel::gpu {

/// Null without the driver, or if that has no such function.
void* findInDriver(const char* name);

#define CELLREEL_QUOTED(text) #text
/// One of the driver's functions. The header turns its name into that of the version which it declares.
#define CELLREEL_DRIVER(function)                                                                                    \
  ([] {                                                                                                              \
    static const auto found = reinterpret_cast<decltype(&(function))>(gpu::findInDriver(CELLREEL_QUOTED(function))); \
    return found;                                                                                                    \
  }())

/// Starts the driver. Says why there is no card to use, or nothing.
const std::string& whyNoCards();
std::string textOf(CUresult status);

inline CUdeviceptr addressOf(const void* memory) {
  return std::bit_cast<CUdeviceptr>(memory);
}

}  // namespace cellreel::gpu
