#pragma once

#include <vector>

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"
#include "core/formats/binary_file.hpp"

namespace cellreel {

/// One ROI of ImageJ. Pixel corners lie at whole numbers.
struct Roi {
  /// Closed lines, to be filled by the even-odd rule. A line or a point has none.
  std::vector<std::vector<Point>> rings;
  /// From 1, or 0 if not given: its place in a plain stack, and its slice and frame in a hyperstack.
  int position = 0;
  int slice = 0;
  int frame = 0;
};

Roi decodeRoi(const BinaryFile& file, std::string bytes);
/// Sets the pixels whose centres lie inside, and says whether any had a label already.
bool fillRoi(const Roi& roi, float label, View<float> frame);

}  // namespace cellreel
