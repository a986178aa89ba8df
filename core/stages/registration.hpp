#pragma once

#include "core/methods/registration/transform.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

/// Where a register stage reads each pixel of a frame from.
Transform registrationAt(const Findings& findings, int frame, Size size);

}  // namespace cellreel::stages
