#pragma once

#include "core/compute/ops/shape_ops.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel::stages {

/// A flat shape around a pixel, and erosion and dilation by it.
class StructuringElement {
 public:
  static StructuringElement square(int radius);
  static StructuringElement disk(int radius);
  static StructuringElement cross(int radius);
  /// The cells that are not 0.
  static StructuringElement drawn(const Grid& grid);

  Frame erode(Worker& worker, const Frame& input) const { return extreme(worker, input, false); }
  /// By the mirrored shape, which makes it erosion's counterpart for any shape.
  Frame dilate(Worker& worker, const Frame& input) const { return extreme(worker, input, true); }

 private:
  Frame extreme(Worker& worker, const Frame& input, bool greatest) const;

  int radius_ = 0;
  std::vector<op::ShapeRun> runs_;
};

}  // namespace cellreel::stages
