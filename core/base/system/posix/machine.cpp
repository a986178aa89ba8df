#include "core/base/system/machine.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/base/text.hpp"

#ifdef __APPLE__
#include <sys/sysctl.h>
#else
#include <malloc.h>
#include <sys/syscall.h>
#endif

namespace cellreel {
namespace {

Path userFolder(const char* variable, [[maybe_unused]] const char* onLinux, [[maybe_unused]] const char* onMacos) {
  if (const Path folder = pathInVariable(variable); !folder.empty()) return folder / "cellreel";
#ifdef __APPLE__
  return pathInVariable("HOME") / "Library" / onMacos / "cellreel";
#else
  return pathInVariable("HOME") / onLinux / "cellreel";
#endif
}

}  // namespace

const SystemNames& systemNames() {
  static const SystemNames names{.libraryEnding = ".so",
                                 .programEnding = "",
                                 .nvidiaDriver = "libcuda.so.1",
                                 .qtPlatformForFiles = "offscreen",
                                 .pythons = {"bin/python"},
                                 .forbiddenInFileNames = "/\\",
                                 .hasPowerShell = false};
  return names;
}

std::string processorName() {
#ifdef __APPLE__
  std::array<char, 256> name{};
  if (std::size_t length = name.size() - 1;
      sysctlbyname("machdep.cpu.brand_string", name.data(), &length, nullptr, 0) == 0)
    return name.data();
#endif
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name")) return std::string(trimmed(line.substr(line.find(':') + 1)));
  return "CPU";
}

bool askForMatrixUnits() {
#ifdef SYS_arch_prctl
  constexpr int requestPermission = 0x1023;
  constexpr int tileData = 18;
  return syscall(SYS_arch_prctl, requestPermission, tileData) == 0;
#else
  return false;
#endif
}

std::size_t usableMemoryBytes() {
  const auto all = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
  return std::min(all, memoryLimitUnder("/").value_or(all));
}

void askForHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

void returnFreedMemory() {
#ifdef __GLIBC__
  constexpr int largeBytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, largeBytes);
#endif
}

Path settingsFolder() {
  // A relative variable is ignored, as if it were not set.
  const char* variable = isFullPath(pathInVariable("XDG_CONFIG_HOME")) ? "XDG_CONFIG_HOME" : "";
  const Path folder = userFolder(variable, ".config", "Preferences");
  return isFullPath(folder) ? folder : Path();
}

Path stateFolder() {
  return userFolder("XDG_STATE_HOME", ".local/state", "Application Support");
}

Path cacheFolder() {
  return userFolder("XDG_CACHE_HOME", ".cache", "Caches") / "passes";
}

void setVariable(const char* variable, const std::string& value) {
  setenv(variable, value.c_str(), 1);
}

}  // namespace cellreel
