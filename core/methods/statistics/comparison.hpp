#pragma once

#include <cmath>
#include <vector>

// All of these pass over values that are not finite.
namespace cellreel {

/// The mean of replicates, with its 95% interval from Student's t. What too few cannot give is NaN.
struct Estimate {
  explicit Estimate(const std::vector<double>& values);

  int n = 0;
  double mean = NAN;
  double sd = NAN;
  double low = NAN;
  double high = NAN;
};

/// The first mean less the second, with Welch's 95% interval and two-sided test. It has these only if both have two
/// replicates, and any vary.
struct Difference {
  Difference(const Estimate& first, const Estimate& second);
  /// The paired t-test, from the differences within the pairs.
  explicit Difference(const Estimate& ofPairs);

  double value = NAN;
  double low = NAN;
  double high = NAN;
  double t = NAN;
  double degrees = NAN;
  double p = NAN;
};

/// Half the width of a 95% interval, in standard errors.
double studentsMargin(double degrees);
/// Holm's step-down correction of a family of tests.
std::vector<double> holmCorrected(const std::vector<double>& p);

constexpr int fewestForZPrime = 3;
/// How well an assay parts its two controls, after Zhang, Chung and Oldenburg (1999). NaN with too few replicates.
double zPrime(const Estimate& negative, const Estimate& positive);

}  // namespace cellreel
