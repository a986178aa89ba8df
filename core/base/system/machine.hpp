#pragma once

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "core/base/files.hpp"

namespace cellreel {

/// What this system calls things.
struct SystemNames {
  const char* libraryEnding;
  const char* programEnding;
  const char* nvidiaDriver;
  /// The plug-in with which Qt draws figures, with their fonts, where there may be no screen.
  const char* qtPlatformForFiles;
  /// Where the folder of an environment may have its Python. The last is the usual place.
  std::vector<Path> pythons;
  std::string_view forbiddenInFileNames;
  bool hasPowerShell;
};

const SystemNames& systemNames();

std::string processorName();
/// False if the system does not keep the registers of Intel's AMX for this program.
bool askForMatrixUnits();

/// The machine's, or less where a cluster's scheduler or a container allows less.
std::size_t usableMemoryBytes();
/// The least limit of this process's control groups and those above them, in a file system at `root`.
std::optional<std::size_t> memoryLimitUnder(const Path& root);
/// Huge pages are several times as quick to fault in, and to pin.
void askForHugePages(void* memory, std::size_t bytes);
/// From now on, large blocks go back to the system when they are freed. The C library would keep them for each thread,
/// which is faster, but lets a long-lived process grow to more than twice its budget.
void returnFreedMemory();

/// For what the user chose. Empty if there is no home, since the working folder may hold what a stranger sent.
Path settingsFolder();
/// Where measurements of this machine and unsaved work are kept. It may not exist yet.
Path stateFolder();
/// For what can be computed again.
Path cacheFolder();

/// Empty if the environment variable is not set.
inline Path pathInVariable(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// No other thread may be running.
void setVariable(const char* variable, const std::string& value);

}  // namespace cellreel
