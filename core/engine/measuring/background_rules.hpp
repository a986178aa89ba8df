#pragma once

#include "core/engine/measuring/measurer.hpp"

namespace cellreel {

/// From what lies outside the cells of these stages in a few frames: by default, those that "auto" values come from.
BackgroundRules backgroundRulesOf(Lane& lane, const Plan& plan, const std::vector<int>& stages,
                                  std::vector<int> frames = {});

}  // namespace cellreel
