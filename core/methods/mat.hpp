#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "core/compute/frame.hpp"

namespace cellreel {

/// The pixels of a frame in host memory, as OpenCV takes them: a volume's slices below each other. The frame must
/// outlive it.
inline cv::Mat matOf(const Frame& frame) {
  constexpr std::array depths{CV_8U, CV_16U, CV_32F, CV_32S};
  return {frame.size().rows(), frame.width(), depths.at(static_cast<std::size_t>(frame.type())), frame.data()};
}

}  // namespace cellreel
