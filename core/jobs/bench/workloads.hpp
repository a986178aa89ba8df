#pragma once

#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// A chain whose last stage is the one to be timed.
struct Workload {
  std::string name;
  Recipe recipe;
};

/// Each stage type with its defaults, and then the settings that take other code or that other programs are timed with.
std::vector<Workload> stageWorkloads();

}  // namespace cellreel
