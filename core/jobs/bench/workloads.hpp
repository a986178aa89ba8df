#pragma once

#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// A recipe whose last stage is the one to be timed.
struct Workload {
  std::string name;
  Recipe recipe;
};

/// Each stage type with its defaults, and then the settings that take other code or that other programs are timed with.
/// `labels` is a file of one frame that fits the movie, for a stage that reads one.
std::vector<Workload> stageWorkloads(const Path& labels, const Path& pixelClasses);

}  // namespace cellreel
