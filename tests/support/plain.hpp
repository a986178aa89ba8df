#pragma once

#include <algorithm>
#include <numeric>

#include "tests/support/support.hpp"

// Plain, slow code that the stages are compared with.
namespace cellreel::test {

inline std::vector<double> windowAt(const Frames& frames, int time, int reach, int x, int y, int radius) {
  std::vector<double> values;
  for (int t = time - reach; t <= time + reach; ++t) {
    const FloatView in = frames[std::clamp<int>(t, 0, static_cast<int>(frames.size()) - 1)].floats();
    for (int dy = -radius; dy <= radius; ++dy)
      for (int dx = -radius; dx <= radius; ++dx) values.push_back(in.nearest(x + dx, y + dy));
  }
  return values;
}

inline double middleOf(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

inline double averageOf(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Floats binned to 65,536 levels over their range; integers as they are.
inline Frame plainLevels(const Frame& frame) {
  if (frame.type() != PixelType::F32) return frame;
  const double low = std::ranges::min(frame.values<float>());
  const double span = std::ranges::max(frame.values<float>()) - low;
  return makeFrame(frame.size(), PixelType::U16, [&](int x, int y) {
    return span > 0 ? std::rint((frame.floats()(x, y) - low) * (65535 / span)) : 0;
  });
}

inline Frame constantFrame(Size size, PixelType type, double value) {
  return makeFrame(size, type, [=](int /*x*/, int /*y*/) { return value; });
}

}  // namespace cellreel::test
