#pragma once

#include "core/engine/plan.hpp"

namespace cellreel {

/// A line for each node that the results or the tables need, with what it reads and whose result it is.
std::string textOf(const Plan& plan);

}  // namespace cellreel
