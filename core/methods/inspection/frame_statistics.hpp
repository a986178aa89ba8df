#pragma once

#include "core/base/key.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

/// The measures of one frame by itself.
struct FrameLook {
  /// False for labels, masks and drawings.
  bool fromCamera = false;
  /// Its contrast is more than noise would give.
  bool showsSomething = false;
  double brightness = 0;
  /// The level and the variance of the darkest places.
  double background = 0;
  double backgroundVariance = 0;
  /// Of structures about as large as cells.
  double contrast = 0;
  /// The contrast of fine detail, as a share of that.
  double sharpness = 0;
  /// The share of pixels that pile up at the highest value.
  double saturatedShare = 0;
};

/// What a few hundred rows of a frame say about it. Noise and hot pixels add nothing to its contrast and sharpness,
/// since both are products of two different sets of pixels.
struct FrameStatistics : FrameLook {
  /// Both are in host memory. `shown` is the mask of the pixels that count, or nothing for all.
  FrameStatistics(const Frame& frame, const Frame& shown);

  struct Shift {
    double length = 0;
    /// The frames match, and clearly better so than unmoved.
    bool certain = false;
    /// The correlation of the frames, unmoved.
    double likeness = 0;
  };
  /// How far the content has moved since an earlier frame.
  Shift shiftFrom(const FrameStatistics& earlier) const;

  Key pixels;

 private:
  /// The frame reduced by `factor_`, without its uneven light.
  Frame thumbnail_;
  int factor_ = 1;
};

}  // namespace cellreel
