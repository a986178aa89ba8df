#pragma once

#include <cstddef>
#include <string>

#include "core/base/files.hpp"

namespace cellreel {

std::string processorName();
std::size_t physicalMemoryBytes();

/// Where measurements of this machine and unsaved work are kept. It may not exist yet.
Path stateFolder();
/// For what can be computed again.
Path cacheFolder();

/// From now on, large blocks go back to the system when they are freed. The C library would keep them for each thread,
/// which is faster, but lets a long-lived process grow to more than twice its budget.
void returnFreedMemory();

}  // namespace cellreel
