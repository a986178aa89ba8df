#pragma once

#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// Sets each frame's `jump` and `offset`. A shift that most cells share is a jump unless the frames around have it too,
/// since cells may migrate together.
void noteFieldJumps(MovieDetections& movie, Size frame, double diameter);

}  // namespace cellreel
