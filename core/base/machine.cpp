#include "core/base/machine.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

#include <cstdlib>
#include <fstream>

#include "core/base/text.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace cellreel {

namespace {

Path userFolder(const char* variable, const char* inHome) {
  for (const char* each : {variable, "LOCALAPPDATA"})
    if (const char* folder = std::getenv(each); folder != nullptr && *folder != '\0') return Path(folder) / "cellreel";
  const char* home = std::getenv("HOME");
  return Path(home != nullptr ? home : ".") / inHome / "cellreel";
}

}  // namespace

std::string processorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name")) return std::string(trimmed(line.substr(line.find(':') + 1)));
  return "CPU";
}

std::size_t physicalMemoryBytes() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
#else
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
#endif
}

Path stateFolder() {
  return userFolder("XDG_STATE_HOME", ".local/state");
}

Path cacheFolder() {
  return userFolder("XDG_CACHE_HOME", ".cache") / "passes";
}

void returnFreedMemory() {
#ifdef __GLIBC__
  constexpr int largeBytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, largeBytes);
#endif
}

}  // namespace cellreel
