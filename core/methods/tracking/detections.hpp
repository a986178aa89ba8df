#pragma once

#include <array>
#include <map>
#include <memory>
#include <vector>

#include "core/base/disk.hpp"
#include "core/base/point.hpp"
#include "core/compute/frame.hpp"
#include "core/methods/measuring/overlap.hpp"

namespace cellreel {

/// One cell in one frame.
struct Detection {
  Point centre;
  u32 label = 0;
  /// Its pixels, or voxels.
  u32 area = 0;
  /// The user has corrected it, so it is no mistake.
  bool drawn = false;
  /// Its length is the logarithm of the major over the minor axis, and its angle is twice that of the major one.
  Point stretch{};
  /// The mean of its pixels, if the movie is more than labels.
  float brightness = NAN;
  /// It was not found, and lies between where it was before and after.
  bool filledIn = false;
  /// That of its volume; 0 in a flat frame.
  float zStep = 0;

  void serialize(auto& archive) { archive(centre, label, area, drawn, stretch, brightness, filledIn, zStep); }
  double diameter() const { return zStep > 0 ? diameterOfBall(1.0 * area * zStep) : diameterOfDisk(area); }
  double length() const { return diameter() * std::exp(stretch.length() / 2); }
  /// Whether it touches the left or right edge of the frame, and the upper or lower one, as far as its ellipse tells.
  std::array<bool, 2> cutsBy(Size frame) const;
  /// Whether it reaches the first or the last slice of a volume.
  bool isCutInDepth(Size frame) const;
  bool isCutBy(Size frame) const { return cutsBy(frame) != std::array{false, false} || isCutInDepth(frame); }
};

/// From the variances and the covariance of a cell's pixels.
inline Point stretchOf(double xx, double yy, double xy) {
  constexpr double withinAPixel = 1.0 / 12;
  const Point unevenness{(xx - yy) / 2, xy};
  const double mean = (xx + yy) / 2 + withinAPixel;
  const double size = unevenness.length();
  return size > 0 ? unevenness * (std::log((mean + size) / (mean - size)) / 2 / size) : Point();
}

/// The cells of one frame.
struct Detections {
  /// In the order of their labels.
  std::vector<Detection> cells;
  /// With the last frame before it that is not missing; in order.
  std::vector<Overlap> overlaps;
  /// The labels that are only pieces of a cell, and that cell's label.
  std::map<u32, u32> pieces{};
  /// How far all cells have shifted since the frame before, if that is so unusual that it leaves no overlaps.
  Point jump{};
  /// How far the field itself has jumped since the movie's start.
  Point offset{};

  /// The index of the cell that has this label or piece, or -1.
  int indexOf(u32 label) const;
  std::size_t bytes() const {
    return sizeof *this + cells.size() * sizeof(Detection) + overlaps.size() * sizeof(Overlap);
  }
  void serialize(auto& archive) { archive(cells, overlaps, pieces, jump, offset); }
};

/// Null for a missing frame.
using MovieDetections = std::vector<std::shared_ptr<const Detections>>;

/// How far a place lies from the first or the last slice; infinity in a flat frame.
inline double depthInsetOf(Point place, Size frame) {
  return frame.isVolume() ? lesser(place.z, (frame.depth - 1.0) * frame.zStep - place.z) : HUGE_VAL;
}

/// How far a place lies from the frame's nearest edge; below 0 outside. Stacks are taken with little room above and
/// below their cells, so the way there counts double.
inline double insetOf(Point place, Size frame) {
  return std::min(
      {place.x, place.y, frame.width - 1 - place.x, frame.height - 1 - place.y, 2 * depthInsetOf(place, frame)});
}

/// Those of a disk, or in a volume of a ball.
inline double pixelsOfACell(Size frame, double diameter) {
  return frame.isVolume() ? volumeOfBall(diameter) / frame.zStep : areaOfDisk(diameter);
}

/// The larger area over the smaller.
inline double ratioOf(double area, double other) {
  return greater(area, other) / lesser(area, other);
}

/// Finds the cells near a place.
class DetectionIndex {
 public:
  DetectionIndex(const std::vector<Detection>& cells, Size frame);
  std::vector<int> within(Point centre, double radius) const;
  /// At most `count` of those, the nearest first.
  std::vector<int> nearest(Point centre, std::size_t count, double radius) const;
  /// -1 if there are none.
  int nearest(Point centre) const;

 private:
  int cellOf(double coordinate, int count) const {
    return static_cast<int>(clamped<double>(coordinate / side_, 0, count - 1));
  }

  /// Calls `visit(index, squaredDistance)`.
  template <class See>
  void visitWithin(Point centre, double radius, const See& visit) const;

  struct Entry {
    Point centre;
    int index = 0;
  };

  double side_;
  Size grid_;
  /// Where the entries of each square of the grid begin, and then their end.
  std::vector<int> starts_;
  std::vector<Entry> entries_;
};

}  // namespace cellreel
