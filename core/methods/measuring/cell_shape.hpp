#pragma once

#include <numbers>

#include "core/base/disk.hpp"
#include "core/base/point.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"

namespace cellreel {

/// The ellipse with a cell's second moments, in pixels. That of a volume's cell is seen along z, and has z in slices.
struct Ellipse {
  /// With an `aspect`, its axes are in pixels' widths.
  explicit Ellipse(const op::ShapeSums& sums, double aspect = 1) {
    const auto mean = [&](u64 sum) {
      return static_cast<double>(static_cast<i64>(sum)) / static_cast<double>(sums.area);
    };
    centre = {mean(sums.x), mean(sums.y), mean(sums.z)};
    // Moments about the pixel at the centre are exact integers, so a cell has the same ellipse wherever it lies.
    const auto column = static_cast<u64>(sums.area > 0 ? centre.x : 0);
    const auto row = static_cast<u64>(sums.area > 0 ? centre.y : 0);
    const u64 sumOfX = sums.x - sums.area * column;
    const u64 sumOfY = sums.y - sums.area * row;
    const Point offset{mean(sumOfX), mean(sumOfY)};
    const double xx = mean(sums.xx - column * (sums.x + sumOfX)) - offset.x * offset.x;
    const double yy = (mean(sums.yy - row * (sums.y + sumOfY)) - offset.y * offset.y) * aspect * aspect;
    const double xy = (mean(sums.xy - column * sums.y - row * sumOfX) - offset.x * offset.y) * aspect;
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

inline Point centreIn(Size frame, const op::ShapeSums& sums) {
  const auto mean = [&](u64 sum) { return static_cast<double>(sum) / static_cast<double>(sums.area); };
  return {mean(sums.x), mean(sums.y), mean(sums.z) * frame.zStep};
}

/// Of the disk with so many pixels, or in a volume of the ball.
inline double diameterIn(Size frame, double pixels) {
  return frame.isVolume() ? diameterOfBall(pixels * frame.zStep) : diameterOfDisk(pixels);
}

/// Its z is in slices.
inline op::Pixel pixelNear(Point place) {
  return {static_cast<int>(std::lround(place.x)), static_cast<int>(std::lround(place.y)),
          static_cast<int>(std::lround(place.z))};
}

inline double perimeterOf(const op::EdgeCounts& edge) {
  return edge.straight + std::numbers::sqrt2 * edge.diagonal + (1 + std::numbers::sqrt2) / 2 * edge.bent;
}

}  // namespace cellreel
