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
#include <algorithm>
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

std::optional<std::size_t> memoryLimitUnder(const Path& root) {
  std::optional<std::size_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controller.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ","), "memory") == 0) continue;
    Path folder = root / "sys/fs/cgroup" / controllers;
    for (const Path& step : Path(".") / Path(path).relative_path()) {
      folder /= step;
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) least = std::min(limit, least.value_or(limit));
    }
  }
  return least;
}

std::size_t usableMemoryBytes() {
#ifdef _WIN32
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
#else
  const auto all = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
  return std::min(all, memoryLimitUnder("/").value_or(all));
#endif
}

Path stateFolder() {
  return userFolder("XDG_STATE_HOME", ".local/state");
}

Path cacheFolder() {
  return userFolder("XDG_CACHE_HOME", ".cache") / "passes";
}

void setUnlessSet(const char* variable, const char* value) {
#ifdef _WIN32
  if (std::getenv(variable) == nullptr) _putenv_s(variable, value);
#else
  setenv(variable, value, 0);
#endif
}

void returnFreedMemory() {
#ifdef __GLIBC__
  constexpr int largeBytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, largeBytes);
#endif
}

}  // namespace cellreel
