#pragma once

#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// For cells whose motion is not known yet: each one's step, from where the pattern of its neighbours has gone. All are
/// zero unless the cells clearly stream.
std::vector<Point> guessSteps(const std::vector<Detection>& earlier, const std::vector<Detection>& later, Size frame,
                              double diameter);

}  // namespace cellreel
