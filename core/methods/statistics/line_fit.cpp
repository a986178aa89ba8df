#include "core/methods/statistics/line_fit.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/portable.hpp"
#include "core/methods/statistics/comparison.hpp"

namespace cellreel {
namespace {

constexpr std::size_t fewestToTrim = 7;

/// Whether a point beyond the ends of a series lies well above its line, or with `sign` -1 below it.
bool straysFrom(std::span<const Point> points, Point other, double sign) {
  const LineFit line(points);
  const auto residualOf = [&](Point point) { return point.y - line.intercept - line.slope * point.x; };
  double squares = 0;
  for (const Point point : points) squares += std::pow(residualOf(point), 2);
  const double step = line.slope * (points.back().x - points.front().x) / static_cast<double>(points.size() - 1);
  return sign * residualOf(other) > greater(3 * std::sqrt(squares / static_cast<double>(points.size() - 2)), step / 2);
}

/// Without the last point or two of a slow start, and the first of a plateau.
std::span<const Point> withoutBentEnds(std::span<const Point> points) {
  while (points.size() >= fewestToTrim && straysFrom(points.first(points.size() - 1), points.back(), -1))
    points = points.first(points.size() - 1);
  while (points.size() >= fewestToTrim && straysFrom(points.subspan(1), points.front(), 1)) points = points.subspan(1);
  return points;
}

std::array<std::span<const Point>, 3> thirdsOf(std::span<const Point> points) {
  const std::size_t third = points.size() / 3 + 1;
  return {points.first(third), points.subspan((points.size() - third) / 2, third), points.last(third)};
}

}  // namespace

LineFit::LineFit(std::span<const Point> points) : count_(static_cast<double>(points.size())) {
  // Measured from the first point, equal values give exactly no slope.
  Point mean;
  for (const Point point : points) mean = mean + (point - points.front()) * (1 / count_);
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const Point point : points) {
    const auto [x, y, z] = point - points.front() - mean;
    std::tie(xx, xy, yy) = std::tuple(xx + x * x, xy + x * y, yy + y * y);
  }
  mean = mean + points.front();
  slope = xy / xx;
  intercept = mean.y - slope * mean.x;
  rSquared = yy > 0 ? xy * xy / (xx * yy) : 0;

  double squares = 0;
  double products = 0;
  for (double last = 0; const auto [x, y, z] : points) {
    const double residual = y - intercept - slope * x;
    squares += residual * residual;
    products += residual * std::exchange(last, residual);
  }
  if (count_ > 2) slopeError = std::sqrt(squares / (count_ - 2) / xx);
  persistence_ = squares > 0 ? clamped(products / squares, 0.0, 0.9) : 0;
}

double LineFit::slopeMargin() const {
  if (count_ <= 2) return NAN;
  return studentsMargin(count_ - 2) * slopeError * std::sqrt((1 + persistence_) / (1 - persistence_));
}

bool isSteadyButForChance(std::span<const Point> points) {
  if (points.size() < fewestToTrim) return true;
  const double rate = LineFit(points).slope;
  double misfit = 0;
  for (const auto part : thirdsOf(points)) {
    const double duration = part.back().x - part.front().x;
    const double divisions = rate * duration * std::exp(part[part.size() / 2].y);
    misfit += divisions * std::pow(LineFit(part).slope / rate - 1, 2);
  }
  constexpr double chiSquaredOfOneInAHundred = 9.2;
  return misfit < chiSquaredOfOneInAHundred;
}

std::span<const Point> steadiestRiseOf(std::span<const Point> points) {
  constexpr double leastShareOfSlope = 0.85;
  const auto riseOf = [](std::span<const Point> part) {
    return LineFit(part).slope * (part.back().x - part.front().x);
  };
  const std::size_t all = points.size();
  const double wholeRise = riseOf(points);
  while (points.size() >= fewestToTrim && wholeRise > 0) {
    const auto [first, middle, last] = thirdsOf(points);
    const LineFit early(first);
    const LineFit late(last);
    const LineFit steepest =
        std::max({early, LineFit(middle), late}, [](const LineFit& a, const LineFit& b) { return a.slope < b.slope; });
    const LineFit& flatter = early.slope < late.slope ? early : late;
    const bool clearlyFlatter =
        flatter.slope < leastShareOfSlope * steepest.slope &&
        steepest.slope - flatter.slope > 2.5 * std::hypot(steepest.slopeError, flatter.slopeError);
    const std::size_t rest = points.size() - 1 - points.size() / 100;
    const std::span<const Point> shorter = &flatter == &early ? points.last(rest) : points.first(rest);
    if (!clearlyFlatter || riseOf(shorter) < wholeRise / 2) break;
    points = shorter;
  }
  return points.size() < all ? withoutBentEnds(points) : points;
}

}  // namespace cellreel
