#pragma once

#include <opencv2/imgproc.hpp>

#include "tests/support/support.hpp"

namespace cellreel::test {

inline cv::Mat_<double> toMat(const Frame& frame) {
  cv::Mat_<double> values(frame.height(), frame.width());
  for (int y = 0; y < frame.height(); ++y)
    for (int x = 0; x < frame.width(); ++x) values(y, x) = frame.floats()(x, y);
  return values;
}

inline PixelRule ruleOf(const cv::Mat& image) {
  return [values = cv::Mat_<double>(image)](int x, int y) { return values(y, x); };
}

inline cv::Mat_<double> openCvGaussian(const cv::Mat& image, double sigma) {
  const int side = 2 * static_cast<int>(std::lround(4 * sigma)) + 1;
  cv::Mat blurred;
  cv::GaussianBlur(image, blurred, {side, side}, sigma, sigma, cv::BORDER_REPLICATE);
  return blurred;
}

}  // namespace cellreel::test
