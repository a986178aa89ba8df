#pragma once

#include <numbers>

#include "core/base/point.hpp"
#include "core/compute/ops/measure_ops.hpp"

namespace cellreel {

/// The ellipse with a cell's second moments, in pixels.
struct Ellipse {
  /// With an `aspect`, its axes are in pixels' widths.
  explicit Ellipse(const op::ShapeSums& sums, double aspect = 1) {
    const auto area = static_cast<long double>(sums.area);
    const long double x = sums.x / area;
    const long double y = sums.y / area;
    centre = {static_cast<double>(x), static_cast<double>(y)};
    const auto xx = static_cast<double>(sums.xx / area - x * x);
    const auto yy = static_cast<double>(sums.yy / area - y * y) * aspect * aspect;
    const auto xy = static_cast<double>(sums.xy / area - x * y) * aspect;
    // These cannot overflow, and std::hypot would be a third of the cost.
    const double spread = std::sqrt((xx - yy) * (xx - yy) / 4 + xy * xy);
    major = 4 * std::sqrt(greater(0.0, (xx + yy) / 2 + spread));
    minor = 4 * std::sqrt(greater(0.0, (xx + yy) / 2 - spread));

    // Rows count downward. Rounding must not turn an upright cell from 90 to -90.
    angleDeg = std::atan2(std::abs(xy) < 1e-9 ? 0 : -2 * xy, xx - yy) * 90 / std::numbers::pi;
  }
  double eccentricity() const { return major > 0 ? std::sqrt(1 - minor * minor / (major * major)) : 0; }

  /// The length of an even bar with the same second moment in a direction of length 1.
  double extentAlong(Point direction) const {
    const double angle = angleDeg * std::numbers::pi / 180;
    const double alongMajor = direction.dot({std::cos(angle), -std::sin(angle)});
    return std::sqrt(0.75 * std::lerp(minor * minor, major * major, alongMajor * alongMajor));
  }

  Point centre;
  double major = 0;
  double minor = 0;
  /// Of the major axis, anticlockwise from the horizontal as the frame is shown.
  double angleDeg = 0;
};

inline double perimeterOf(const op::EdgeCounts& edge) {
  return edge.straight + std::numbers::sqrt2 * edge.diagonal + (1 + std::numbers::sqrt2) / 2 * edge.bent;
}

}  // namespace cellreel
