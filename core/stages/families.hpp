#pragma once

#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

std::vector<StageType> timeStages();
std::vector<StageType> smoothingStages();
std::vector<StageType> contrastStages();
std::vector<StageType> thresholdStages();

inline Parameter repeatParameter(int fallback, int most) {
  return Parameter::integer("repeat", fallback, 1, most, Unit::None, "How many times the filter is applied.");
}

inline bool always(const Arguments& /*arguments*/) {
  return true;
}

}  // namespace cellreel::stages
