#pragma once

#include <cstddef>
#include <string>

#include "core/base/files.hpp"

namespace cellreel {

std::string processorName();
std::size_t physicalMemoryBytes();

/// Where measurements of this machine and unsaved work are kept. It may not exist yet.
Path stateFolder();

}  // namespace cellreel
