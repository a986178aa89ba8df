#include "gpu/driver.hpp"

#include <fmt/core.h>

#include "core/base/system/machine.hpp"
#include "core/base/system/shared_library.hpp"

namespace cellreel::gpu {

void* findInDriver(const char* name) {
  static const SharedLibrary driver(systemNames().nvidiaDriver);
  return driver.find(name);
}

const std::string& whyNoCards() {
  static const std::string reason = []() -> std::string {
    constexpr int major = CUDA_VERSION / 1000;
    int version = 0;
    const auto askVersion = CELLREEL_DRIVER(cuDriverGetVersion);
    if (askVersion == nullptr || askVersion(&version) != CUDA_SUCCESS) return "No NVIDIA driver is installed.";
    if (version / 1000 < major)
      return fmt::format("The NVIDIA driver is too old: CUDA {} needs version {} or later.", major,
                         major >= 13 ? 580 : 525);
    const CUresult status = CELLREEL_DRIVER(cuInit)(0);
    if (status == CUDA_ERROR_NO_DEVICE) return "No NVIDIA GPU was found.";
    return status == CUDA_SUCCESS ? "" : fmt::format("CUDA cannot start: {}.", textOf(status));
  }();
  return reason;
}

std::string textOf(CUresult status) {
  const char* text = nullptr;
  return CELLREEL_DRIVER(cuGetErrorString)(status, &text) == CUDA_SUCCESS ? text : "an unknown error";
}

}  // namespace cellreel::gpu
