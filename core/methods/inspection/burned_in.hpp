#pragma once

#include <vector>

#include "core/methods/inspection/still.hpp"

namespace cellreel {

/// The boxes around scale bars, their captions and lines of text, in the top or bottom third of the frame.
std::vector<cv::Rect> burnedInBoxesOf(const Still& still);

}  // namespace cellreel
