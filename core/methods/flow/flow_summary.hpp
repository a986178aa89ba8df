#pragma once

#include <cmath>

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

/// How a tissue moves as a whole.
struct FlowSummary {
  /// `velocities` lie on a grid whose columns and rows are `spacing` apart. Those that are not finite are left out.
  FlowSummary(View<const Point> velocities, Point spacing);

  double speed = NAN;
  Point velocity{NAN, NAN};
  /// The mean velocity's length over the mean speed: 1 if all goes one way.
  double order = NAN;
  /// At which the correlation of the velocities, less their mean, falls to 1/e. NaN if it does not within half the
  /// grid.
  double correlationLength = NAN;
};

}  // namespace cellreel
