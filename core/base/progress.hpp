#pragma once

#include <functional>
#include <string>

namespace cellreel {

/// Reports a named task and the share of it that is done.
using Progress = std::function<void(const std::string& task, double share)>;

}  // namespace cellreel
