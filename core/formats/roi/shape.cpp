#include "core/formats/roi/shape.hpp"

#include <algorithm>
#include <numbers>

namespace cellreel {

std::vector<Point> Shape::outline() const {
  const auto [low, high] = boundsOf(points);
  if (kind == ShapeKind::Rectangle) return {low, {high.x, low.y}, high, {low.x, high.y}};
  return kind == ShapeKind::Ellipse ? roundedBox(low, high, (high - low) * 0.5) : points;
}

Shape Shape::within(const Framing& framing) const {
  Shape framed = *this;
  for (Point& point : framed.points) point = framing.fromMovie(point);
  framed.width = greater(1, static_cast<int>(std::lround(width / framing.step)));
  return framed;
}

std::pair<Point, Point> boundsOf(const std::vector<Point>& points) {
  Point low = points.front();
  Point high = low;
  for (const auto [x, y, z] : points) {
    low = {lesser(low.x, x), lesser(low.y, y)};
    high = {greater(high.x, x), greater(high.y, y)};
  }
  return {low, high};
}

std::vector<Point> roundedBox(Point low, Point high, Point radii) {
  const int steps = radii.x > 0 ? 64 : 1;
  std::vector<Point> ring;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Point centre{quarter == 0 || quarter == 3 ? high.x - radii.x : low.x + radii.x,
                       quarter < 2 ? high.y - radii.y : low.y + radii.y};
    for (int step = 0; step <= steps; ++step) {
      const double angle = (quarter + 1.0 * step / steps) * std::numbers::pi / 2;
      ring.push_back(centre + Point{radii.x * std::cos(angle), radii.y * std::sin(angle)});
    }
  }
  return ring;
}

std::vector<Point> ringOf(const std::vector<Point>& stroke) {
  const Point first = stroke.front();
  const Point last = stroke.back();
  const Point span = last - first;
  const auto onTheLine = [&](Point point) {
    return std::abs((point - first).dot({-span.y, span.x})) < 0.1 * span.dot(span);
  };
  return std::ranges::all_of(stroke, onTheLine) ? std::vector<Point>{first, {last.x, first.y}, last, {first.x, last.y}}
                                                : stroke;
}

double areaOf(const std::vector<Point>& ring) {
  double area = 0;
  for (Point last = ring.back(); const Point point : ring) {
    area += (last.x * point.y - last.y * point.x) / 2;
    last = point;
  }
  return std::abs(area);
}

}  // namespace cellreel
