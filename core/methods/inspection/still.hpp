#pragma once

#include <opencv2/core.hpp>

#include "core/compute/frame.hpp"

namespace cellreel {

/// A grey frame in host memory, with levels from a sample of its pixels that no speck can move.
struct Still {
  /// With a mask, the levels are those under it.
  explicit Still(const Frame& grey, const Frame& shown = {});

  Frame frame;
  /// The same pixels.
  cv::Mat pixels;
  /// False for labels, masks and drawings, whose patches are flat.
  bool fromCamera = false;
  double median = 0;
  /// Of all but 4 pixels in 1,000, and at least 10 times the noise.
  double span = 0;
  double noise = 0;
};

}  // namespace cellreel
