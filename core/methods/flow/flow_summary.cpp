#include "core/methods/flow/flow_summary.hpp"

#include <numbers>

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

double covarianceAt(View<const Point> velocities, Point mean, int dx, int dy) {
  double sum = 0;
  int pairs = 0;
  for (int y = 0; y + dy < velocities.size.height; ++y)
    for (int x = 0; x + dx < velocities.size.width; ++x) {
      const Point& own = velocities(x, y);
      const Point& other = velocities(x + dx, y + dy);
      const double product = (own.x - mean.x) * (other.x - mean.x) + (own.y - mean.y) * (other.y - mean.y);
      if (!std::isfinite(product)) continue;
      sum += product;
      ++pairs;
    }
  return sum / pairs;
}

/// In steps of the grid along one axis.
double decayAlong(View<const Point> velocities, Point mean, double variance, int dx, int dy) {
  const double target = variance / std::numbers::e;
  double before = variance;
  for (int lag = 1; lag <= (dx * velocities.size.width + dy * velocities.size.height) / 2; ++lag) {
    const double now = covarianceAt(velocities, mean, lag * dx, lag * dy);
    if (now < target) return lag - (target - now) / (before - now);
    before = now;
  }
  return NAN;
}

}  // namespace

FlowSummary::FlowSummary(View<const Point> velocities, Point spacing) {
  Point sum;
  double speeds = 0;
  double count = 0;
  for (const Point each : std::span(velocities.data, velocities.size.pixels())) {
    if (!std::isfinite(each.x)) continue;
    sum = sum + each;
    speeds += std::sqrt(each.dot(each));
    ++count;
  }
  if (count == 0) return;
  speed = speeds / count;
  velocity = sum * (1 / count);
  order = lesser(sum.length() / speeds, 1.0);
  const double variance = covarianceAt(velocities, velocity, 0, 0);
  correlationLength = meanOfFinite({spacing.x * decayAlong(velocities, velocity, variance, 1, 0),
                                    spacing.y * decayAlong(velocities, velocity, variance, 0, 1)});
}

}  // namespace cellreel
