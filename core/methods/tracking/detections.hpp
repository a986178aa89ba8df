#pragma once

#include <map>
#include <memory>
#include <numbers>
#include <vector>

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"
#include "core/methods/measuring/overlap.hpp"

namespace cellreel {

/// One cell in one frame.
struct Spot {
  Point centre;
  u32 label = 0;
  u32 area = 0;
  /// The user has corrected it, so it is no mistake.
  bool drawn = false;

  void serialize(auto& archive) { archive(centre, label, area, drawn); }
  double diameter() const { return 2 * std::sqrt(area / std::numbers::pi); }
};

/// The cells of one frame.
struct Detections {
  /// In the order of their labels.
  std::vector<Spot> spots;
  /// With the last frame before it that is not missing; in order.
  std::vector<Overlap> overlaps;
  /// The labels that are only pieces of a cell, and that cell's label.
  std::map<u32, u32> pieces{};
  /// How far all cells have shifted since the frame before, if that is so unusual that it leaves no overlaps.
  Point jump{};
  /// How far the field itself has jumped since the movie's start.
  Point offset{};

  /// The index of the spot that has this label or piece, or -1.
  int spotOf(u32 label) const;
  std::size_t bytes() const { return sizeof *this + spots.size() * sizeof(Spot) + overlaps.size() * sizeof(Overlap); }
  void serialize(auto& archive) { archive(spots, overlaps, pieces, jump, offset); }
};

/// Null for a missing frame.
using MovieDetections = std::vector<std::shared_ptr<const Detections>>;

/// The larger area over the smaller.
inline double ratioOf(double area, double other) {
  return greater(area, other) / lesser(area, other);
}

/// Finds the spots near a place.
class SpotIndex {
 public:
  SpotIndex(const std::vector<Spot>& spots, Size frame);
  std::vector<int> within(Point centre, double radius) const;
  /// The same, but only as far as it takes to find a few dozen.
  std::vector<int> nearestWithin(Point centre, double radius) const;
  /// -1 if there are none.
  int nearest(Point centre) const;

 private:
  int cellOf(double coordinate, int count) const {
    return static_cast<int>(clamped<double>(coordinate / side_, 0, count - 1));
  }

  const std::vector<Spot>& spots_;
  double side_;
  Size grid_;
  /// Each grid cell's first spot, and each spot's next, or -1.
  std::vector<int> first_;
  std::vector<int> next_;
};

}  // namespace cellreel
