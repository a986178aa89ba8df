#pragma once

#include <span>

#include "core/base/point.hpp"

namespace cellreel {

/// The least-squares line through two or more points of a series, in rising order of x.
struct LineFit {
  explicit LineFit(std::span<const Point> points);

  /// Half the width of the slope's 95% confidence interval; NaN for two points. It is wider where the points stray
  /// from the line in runs, since they then say less than their number suggests.
  double slopeMargin() const;

  double slope = 0;
  double intercept = 0;
  double rSquared = 0;
  /// The standard error, if the points stray independently.
  double slopeError = NAN;

 private:
  double count_;
  /// The correlation of each residual with the next.
  double persistence_ = 0;
};

/// Whether the thirds of a series of logarithms of counts differ in slope by no more than the chance times of the
/// divisions explain. That chance adds up, so it does not show as scatter about a line.
bool isSteadyButForChance(std::span<const Point> points);

/// The longest stretch of a rising series over which it is about as steep as anywhere. It leaves out a slow start and a
/// plateau, but never half of the rise.
std::span<const Point> steadiestRiseOf(std::span<const Point> points);

}  // namespace cellreel
