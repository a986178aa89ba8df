#pragma once

#include <vector>

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

/// The course of a wound through the field, in pixels.
class Scratch {
 public:
  /// Both masks are in host memory. `field` may be nothing, for the whole frame.
  Scratch(const Frame& wound, const Frame& field);

  /// False for a round wound, or one that ends well within the field.
  bool crossesTheField() const { return !areaByDistance_.empty(); }
  /// Of length 1.
  Point across() const { return across_; }
  /// Along its middle.
  double length() const { return length_; }
  /// That of the straight band with this area within the field, or of the disk if the wound is round.
  double widthFor(double area) const;
  /// How much wider it is where pixels are `aspect` times as high as they are wide.
  double stretchBy(double aspect) const;

 private:
  Point across_;
  double length_ = 0;
  bool round_ = false;
  /// The field's area within each whole distance of the wound's middle.
  std::vector<double> areaByDistance_;
};

}  // namespace cellreel
