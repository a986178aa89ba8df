#pragma once

#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// Sets each frame's `jump` and `offset`. A shift that most cells share is a jump unless the frames around have it too,
/// since cells may migrate together, and go on doing so while the recording pauses. `times` has one for each frame.
void noteFieldJumps(MovieDetections& movie, const std::vector<double>& times, Size frame, double diameter);

}  // namespace cellreel
