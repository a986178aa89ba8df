#include "core/methods/measuring/gate.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/roi/shape.hpp"

namespace cellreel {

namespace {

bool fits(const Gate::Side& side, double value) {
  return side.column.empty() || (std::isfinite(value) && value >= side.least && value <= side.most);
}

/// The edge crosses the point's row, to the right of it.
bool liesRightOf(Point point, Point from, Point to) {
  return (from.y > point.y) != (to.y > point.y) &&
         point.x < from.x + (point.y - from.y) * (to.x - from.x) / (to.y - from.y);
}

}  // namespace

std::vector<bool> Gate::select(const std::vector<double>& xs, const std::vector<double>& ys) const {
  // A point needs only the edges that reach into its band of y.
  constexpr int bandCount = 256;
  const auto [low, high] = polygon.empty() ? std::pair<Point, Point>() : boundsOf(polygon);
  const auto bandOf = [bottom = low.y, perUnit = bandCount / greater(high.y - low.y, 1e-300)](double value) {
    return static_cast<int>(clamped<double>((value - bottom) * perUnit, 0, bandCount - 1));
  };
  std::vector<std::vector<std::pair<Point, Point>>> bands(bandCount);
  for (std::size_t index = 0; index < polygon.size(); ++index) {
    const Point from = polygon[(index + polygon.size() - 1) % polygon.size()];
    const Point to = polygon[index];
    for (int band = bandOf(lesser(from.y, to.y)); band <= bandOf(greater(from.y, to.y)); ++band)
      bands[band].emplace_back(from, to);
  }

  std::vector<bool> inside(xs.size());
  for (std::size_t row = 0; row < xs.size(); ++row) {
    const Point point{xs[row], ys[row]};
    if (!fits(x, point.x) || !fits(y, point.y)) continue;
    const auto crosses = [&](const auto& edge) { return liesRightOf(point, edge.first, edge.second); };
    inside[row] = polygon.empty() || std::ranges::count_if(bands[bandOf(point.y)], crosses) % 2 == 1;
  }
  return inside;
}

std::optional<std::vector<Point>> parsePolygon(std::string_view text) {
  std::vector<Point> polygon;
  for (const std::string& corner : split(text, "/;\n")) {
    const std::vector<std::string> words = split(replaced(corner, ", ", " "), " \t");
    if (words.size() != 2) return {};
    const auto x = parseNumber(words[0]);
    const auto y = parseNumber(words[1]);
    if (!x || !y) return {};
    polygon.push_back({*x, *y});
  }
  if (polygon.size() < 3 || polygon.size() > mostGateCorners) return {};
  return polygon;
}

std::string textOf(const std::vector<Point>& polygon) {
  std::vector<std::string> corners;
  corners.reserve(polygon.size());
  for (const auto [x, y, z] : polygon) corners.push_back(fmt::format("{} {}", x, y));
  return joined(corners, " / ");
}

bool encloses(const std::vector<Point>& polygon, Point point) {
  bool inside = false;
  for (Point from = polygon.back(); const Point to : polygon) {
    if (liesRightOf(point, from, to)) inside = !inside;
    from = to;
  }
  return inside;
}

}  // namespace cellreel
