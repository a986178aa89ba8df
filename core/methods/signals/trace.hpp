#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/base/portable.hpp"

namespace cellreel {

/// One measure of one cell, in the frames that have it. Floats keep a long movie's traces small.
struct Trace {
  std::vector<int> frames;
  std::vector<float> values;

  int size() const { return static_cast<int>(frames.size()); }
  /// That of the first value at or after a frame.
  int indexFrom(int frame) const {
    // Most traces have no gaps.
    if (const int guess = frames.empty() ? -1 : frame - frames.front();
        guess >= 0 && guess < size() && frames[guess] == frame)
      return guess;
    return static_cast<int>(std::ranges::lower_bound(frames, frame) - frames.begin());
  }
  double at(int frame) const {
    const int index = indexFrom(frame);
    return index < size() && frames[index] == frame ? values[index] : NAN;
  }
  std::size_t bytes() const { return frames.size() * (sizeof(int) + sizeof(float)); }
};

/// By label.
using Traces = std::map<u32, Trace>;

}  // namespace cellreel
