#pragma once

#include "core/compute/worker.hpp"
#include "core/methods/registration/transform.hpp"

namespace cellreel {

/// A volume's slices, reduced and without their slow changes, in host memory.
struct SliceDetails {
  /// `pose` is undone first, so that only the drift along z is left.
  SliceDetails(Worker& worker, const Frame& volume, const Pose& pose);

  Frame values;
};

struct DepthMatch {
  /// How many slices deeper the content lies than in the reference.
  double shift = 0;
  /// The correlation at that shift, from -1 to 1.
  double likeness = 0;
};

/// Looks up to half of the depth away.
DepthMatch matchInDepth(const SliceDetails& reference, const SliceDetails& moving);

/// Follows the drift along z, frame by frame.
class DepthFollower {
 public:
  /// Otherwise a frame stays the reference for as long as later ones resemble it.
  explicit DepthFollower(bool chained) : chained_(chained) {}
  /// Returns the shift since the first frame.
  double follow(const SliceDetails& moving);

 private:
  bool chained_;
  std::optional<SliceDetails> reference_;
  std::optional<SliceDetails> previous_;
  double toReference_ = 0;
  double toPrevious_ = 0;
  double bestLikeness_ = 0;
};

}  // namespace cellreel
