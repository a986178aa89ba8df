#pragma once

#include "core/compute/ops/shift_ops.hpp"

namespace cellreel {

/// Dense motion between two frames, from coarse to fine.
class OpticalFlow {
 public:
  /// A frame's detail at ever half the size.
  using Pyramid = std::vector<Frame>;

  /// `scale` is the sigma in pixels of the window within which the motion counts as even.
  explicit OpticalFlow(double scale);

  Pyramid prepare(Worker& worker, const Frame& frame) const;
  /// For each place of the first frame, the way to where it lies in the second.
  op::ShiftField between(Worker& worker, const Pyramid& first, const Pyramid& second) const;
  /// The same, with NaN where the frames show nothing that moves along.
  op::ShiftField seenBetween(Worker& worker, const Pyramid& first, const Pyramid& second) const;
  /// Of the fields that it gives.
  int spacing() const;

 private:
  op::ShiftField onFinestLevel(Worker& worker, const Pyramid& first, const Pyramid& second) const;
  op::ShiftField inPixels(Worker& worker, const op::ShiftField& field) const;

  /// A wide window is a narrow one on frames that are shrunk by this.
  int shrink_ = 1;
  double sigma_;
};

}  // namespace cellreel
