#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/point.hpp"

namespace cellreel {

struct DoseCurve {
  /// The response without any dose, and at a saturating one.
  double start = 0;
  double end = 0;
  double ec50 = 1;
  /// Above 0.
  double hill = 1;

  double at(double dose) const { return dose > 0 ? end + (start - end) / (1 + std::pow(dose / ec50, hill)) : start; }
};

struct DoseFit {
  /// Nothing if the points do not support one.
  std::optional<DoseCurve> curve{};
  /// The 95% interval of the EC50, from the standard error of its logarithm.
  double low = NAN;
  double high = NAN;
  double rSquared = NAN;
  /// Why there is no curve.
  std::string refusal{};
};

/// The four-parameter logistic curve of least squares through each replicate's dose (x) and response (y).
DoseFit fitDoseResponse(std::vector<Point> points);

}  // namespace cellreel
