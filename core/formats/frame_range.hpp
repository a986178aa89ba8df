#pragma once

namespace cellreel {

/// Both ends are included.
struct FrameRange {
  int first = 0;
  int last = 0;
  int count() const { return last - first + 1; }
  bool contains(double frame) const { return frame >= first && frame <= last; }
  bool operator==(const FrameRange&) const = default;
};

}  // namespace cellreel
