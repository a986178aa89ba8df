#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "core/base/files.hpp"

namespace cellreel {

std::string processorName();
/// The machine's, or less where a cluster's scheduler or a container allows less.
std::size_t usableMemoryBytes();
/// The least limit of this process's control groups and those above them, in a file system at `root`.
std::optional<std::size_t> memoryLimitUnder(const Path& root);

/// Where measurements of this machine and unsaved work are kept. It may not exist yet.
Path stateFolder();
/// For what can be computed again.
Path cacheFolder();

/// Gives an environment variable a default. No other thread may be running.
void setUnlessSet(const char* variable, const char* value);

/// From now on, large blocks go back to the system when they are freed. The C library would keep them for each thread,
/// which is faster, but lets a long-lived process grow to more than twice its budget.
void returnFreedMemory();

}  // namespace cellreel
