#pragma once

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

/// Where a cropped or resampled frame lies in the movie's.
struct Framing {
  Size size;
  /// How many of the movie's pixels lie to its left and above it.
  Point corner{};
  /// The side of one of its pixels, in the movie's.
  double step = 1;

  Point toMovie(Point point) const {
    return Point{point.x * step, point.y * step, point.z / size.zStep} + firstCentre();
  }
  Point fromMovie(Point point) const {
    const Point flat = (point - firstCentre()) * (1 / step);
    return {flat.x, flat.y, point.z * size.zStep};
  }
  /// With `inner` given in this one's pixels. A volume keeps its slices.
  Framing then(const Framing& inner) const {
    Size own = size.withSlices(inner.size);
    if (own.isVolume()) own.zStep = static_cast<float>(size.zStep / inner.step);
    return {own, corner + inner.corner * step, step * inner.step};
  }
  Point firstCentre() const { return corner + Point{1, 1} * ((step - 1) / 2); }
  bool operator==(const Framing&) const = default;
};

}  // namespace cellreel
