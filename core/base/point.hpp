#pragma once

#include <cmath>

namespace cellreel {

/// A place in a frame. Pixel centres lie at whole numbers.
/// In a volume, z counts widths of a pixel from the first slice, so lengths are true. In the movie, it counts slices.
struct Point {
  double x = 0;
  double y = 0;
  double z = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y, z + other.z}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y, z - other.z}; }
  Point operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  double dot(Point other) const { return x * other.x + y * other.y + z * other.z; }
  double length() const { return std::sqrt(dot(*this)); }
  void serialize(auto& archive) { archive(x, y, z); }
  bool operator==(const Point&) const = default;
};

}  // namespace cellreel
