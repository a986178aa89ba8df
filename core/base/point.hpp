#pragma once

#include <cmath>

namespace cellreel {

/// A place in a frame. Pixel centres lie at whole numbers.
struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
  double dot(Point other) const { return x * other.x + y * other.y; }
  double length() const { return std::sqrt(dot(*this)); }
  void serialize(auto& archive) { archive(x, y); }
  bool operator==(const Point&) const = default;
};

}  // namespace cellreel
