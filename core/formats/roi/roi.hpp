#pragma once

#include <functional>
#include <vector>

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"
#include "core/formats/binary_file.hpp"
#include "core/formats/roi/shape.hpp"

namespace cellreel {

constexpr u64 roiHeaderBytes = 64;
constexpr unsigned roiSubPixelOption = 128;
enum class RoiType : u8 { Polygon, Rectangle, Oval, Line, Freeline, Polyline, None, Freehand, Traced, Angle, Points };
/// ImageJ places areas by the corners of pixels, and lines and points by their centres.
constexpr Point roiAreaOffset{0.5, 0.5};

/// One ROI of ImageJ. Pixel corners lie at whole numbers.
struct Roi {
  /// Closed lines, to be filled by the even-odd rule. A line or a point has none.
  std::vector<std::vector<Point>> rings;
  /// From 1, or 0 if not given: its place in a plain stack, and its slice and frame in a hyperstack.
  int position = 0;
  int slice = 0;
  int frame = 0;
  std::string name;
  /// Its rectangle, ellipse, line or points, without names.
  std::vector<Shape> shapes;
};

/// Calls `take` for one .roi file, or for each in an archive. The entry's name comes without its ending.
void readRois(const BinaryFile& file, const std::function<void(const std::string& entry, Roi)>& take);

struct PixelRun {
  int y = 0;
  int first = 0;
  int end = 0;
};

/// The pixels whose centres lie inside rings like those of a `Roi`.
std::vector<PixelRun> runsInside(const std::vector<std::vector<Point>>& rings, Size frame);
/// Sets the pixels whose centres lie inside, and says whether any had a label already.
bool fillRoi(const Roi& roi, float label, View<float> frame);

}  // namespace cellreel
