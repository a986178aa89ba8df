#include "core/base/system/machine.hpp"

#include <array>

#include "core/base/system/windows/handle.hpp"
#include "core/base/text.hpp"

namespace cellreel {

const SystemNames& systemNames() {
  static const SystemNames names{.libraryEnding = ".dll",
                                 .programEnding = ".exe",
                                 .nvidiaDriver = "nvcuda.dll",
                                 .qtPlatformForFiles = "windows",
                                 .pythons = {"python.exe", "Scripts\\python.exe"},
                                 .forbiddenInFileNames = R"(/\:*?"<>|)",
                                 .hasPowerShell = true};
  return names;
}

std::string processorName() {
  std::array<char, 256> name{};
  DWORD length = name.size();
  const LSTATUS status = RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                                      "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &length);
  return status == ERROR_SUCCESS ? std::string(trimmed(name.data())) : "CPU";
}

bool askForMatrixUnits() {
  constexpr DWORD64 tileData = DWORD64{1} << 18U;
  return (GetEnabledXStateFeatures() & tileData) != 0;
}

std::size_t usableMemoryBytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

// Huge pages need a privilege that users lack, and the heap returns large blocks by itself.
void askForHugePages(void* /*memory*/, std::size_t /*bytes*/) {}
void returnFreedMemory() {}

Path settingsFolder() {
  const Path roaming = pathInVariable("APPDATA");
  return isFullPath(roaming) ? roaming / "cellreel" : Path();
}

Path stateFolder() {
  return pathInVariable("LOCALAPPDATA") / "cellreel";
}

Path cacheFolder() {
  return stateFolder() / "cache" / "passes";
}

void setVariable(const char* variable, const std::string& value) {
  _putenv_s(variable, value.c_str());
}

}  // namespace cellreel
