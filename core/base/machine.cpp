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
  for (const char* variable : {"XDG_STATE_HOME", "LOCALAPPDATA"})
    if (const char* state = std::getenv(variable); state != nullptr && *state != '\0') return Path(state) / "cellreel";
  const char* home = std::getenv("HOME");
  return Path(home != nullptr ? home : ".") / ".local/state/cellreel";
}

void returnFreedMemory() {
#ifdef __GLIBC__
  constexpr int largeBytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, largeBytes);
#endif
}

}  // namespace cellreel
