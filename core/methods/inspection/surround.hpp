#pragma once

#include "core/methods/inspection/still.hpp"

// What lies around the specimen. Each gives a mask of it, which is empty if there is none.
namespace cellreel {

/// What registration or stitching has filled with zeros, or with white.
cv::Mat filledBorderOf(const Still& still);
/// What lies outside a round field of view with a sharp rim. Light that only fades toward the corners is not that.
cv::Mat darkCornersOf(const Still& still);

}  // namespace cellreel
