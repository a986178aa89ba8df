#pragma once

#include <map>
#include <opencv2/core.hpp>

#include "core/compute/frame.hpp"

namespace cellreel {

/// The bounds of each label of a frame in host memory.
inline std::map<u32, cv::Rect> boxesOfLabels(const Frame& labels) {
  std::map<u32, cv::Rect> boxes;
  const auto view = labels.view<u32>();
  for (int y = 0; y < labels.height(); ++y)
    for (int x = 0; x < labels.width(); ++x)
      if (view(x, y) != 0) boxes[view(x, y)] |= cv::Rect(x, y, 1, 1);
  return boxes;
}

}  // namespace cellreel
