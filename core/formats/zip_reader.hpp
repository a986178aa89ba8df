#pragma once

#include <functional>

#include "core/base/files.hpp"

namespace cellreel {

/// Calls `take` for each entry whose name is `wanted`, in their order. Throws if they unpack to more than `limitBytes`.
void readZipEntries(const Path& path, std::size_t limitBytes, const std::function<bool(const std::string&)>& wanted,
                    const std::function<void(const std::string& name, std::string bytes)>& take);

std::string readZipComment(const Path& path);

}  // namespace cellreel
