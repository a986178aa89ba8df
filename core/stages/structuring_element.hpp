#pragma once

#include "core/compute/ops/shape_ops.hpp"
#include "core/stages/parameter.hpp"

namespace cellreel::stages {

/// A shape around a pixel, and erosion and dilation by it. In a volume it reaches as far along z, unless it is drawn.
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
  enum class Form { Square, Disk, Cross, Drawn };

  StructuringElement(Form form, int radius) : form_(form), radius_(radius) {}
  static StructuringElement diskWithin(double squaredRadius);
  Frame withinSlices(Worker& worker, const Frame& input, bool greatest) const;
  Frame extreme(Worker& worker, const Frame& input, bool greatest) const;

  Form form_;
  int radius_;
  std::vector<op::ShapeRun> runs_;
};

}  // namespace cellreel::stages
