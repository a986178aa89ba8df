#pragma once

#include <string>
#include <vector>

#include "core/compute/framing.hpp"

namespace cellreel {

enum class ShapeKind { Rectangle, Ellipse, Polygon, Line, Point };

constexpr int widestLine = 500;

/// What the user draws to measure by hand. It holds for all frames.
struct Shape {
  ShapeKind kind = ShapeKind::Rectangle;
  std::string name{};
  /// Two opposite corners of a rectangle or of an ellipse's box, a polygon's corners, the points that a line runs
  /// through, or one point.
  std::vector<Point> points{};
  /// Of a line, in pixels.
  int width = 1;

  bool hasArea() const { return kind <= ShapeKind::Polygon; }
  /// The ring around an area, and otherwise its points.
  std::vector<Point> outline() const;
  /// The same shape in the pixels of a cropped or resampled frame.
  Shape within(const Framing& framing) const;
  bool operator==(const Shape&) const = default;
};

/// The corner with the least x and y, and that with the most.
std::pair<Point, Point> boundsOf(const std::vector<Point>& points);
/// A box whose corners are quarters of an ellipse with these radii.
std::vector<Point> roundedBox(Point low, Point high, Point radii);
/// The ring that a stroke means: a straight one stands for the rectangle that it spans.
std::vector<Point> ringOf(const std::vector<Point>& stroke);
/// The area that a ring encloses, in pixels.
double areaOf(const std::vector<Point>& ring);

}  // namespace cellreel
