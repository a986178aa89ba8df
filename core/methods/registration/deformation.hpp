#pragma once

#include "core/methods/flow/optical_flow.hpp"

namespace cellreel {

/// Follows each place of the first frame through a movie, by the flow from each frame to the next.
class DeformationFollower {
 public:
  /// With `anchored`, each frame that still resembles the first is then matched to that too, so that errors do not add
  /// up.
  DeformationFollower(Worker& worker, const OpticalFlow& flow, Size size, int frameCount, bool anchored);

  void follow(const Frame& frame, const OpticalFlow::Pyramid& pyramid);
  /// To the latest frame, in host memory. A long movie gets a coarser grid, so that all its fields can be kept.
  op::ShiftField current() const;

 private:
  Worker& worker_;
  OpticalFlow flow_;
  Size size_;
  bool anchored_;
  int keptSpacing_;
  op::ShiftField total_;
  OpticalFlow::Pyramid first_;
  OpticalFlow::Pyramid latest_;
};

}  // namespace cellreel
