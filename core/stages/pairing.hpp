#pragma once

#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

constexpr const char* partnersPort = "partners";

/// A step that no recipe lists. It gives each object of one label file the number of the object that it lies on in
/// another, so that both are parts of one cell. An object without a partner gets a number that the other file lacks.
const StageType& pairing();

}  // namespace cellreel::stages
