#pragma once

#include <fmt/format.h>

#include <numeric>
#include <vector>

#include "core/base/error.hpp"

namespace cellreel {

/// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;
  int count() const { return last - first + 1; }
  bool contains(double frame) const { return frame >= first && frame <= last; }
  bool operator==(const FrameRange&) const = default;
};

inline std::vector<int> framesIn(FrameRange range) {
  std::vector<int> frames(range.count());
  std::iota(frames.begin(), frames.end(), range.first);
  return frames;
}

/// Throws unless a movie of this length has the frames.
inline void requireWithin(FrameRange range, int frameCount) {
  if (range.first < 0 || range.last < range.first || range.last >= frameCount)
    throw InputError(fmt::format("There are no frames {} to {}: the movie has frames 0 to {}.", range.first, range.last,
                                 frameCount - 1));
}

}  // namespace cellreel
