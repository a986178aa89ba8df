#include "core/methods/statistics/comparison.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

#include "core/base/statistics.hpp"

namespace cellreel {

double studentsMargin(double degrees) {
  return quantile(boost::math::students_t(degrees), 0.975);
}

Estimate::Estimate(const std::vector<double>& values) : mean(meanOfFinite(values)) {
  double squares = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    squares += (value - mean) * (value - mean);
    ++n;
  }
  if (n < 2) return;
  sd = std::sqrt(squares / (n - 1));
  // Rounding must not make a spread out of equal values.
  if (sd <= 1e-14 * std::abs(mean)) sd = 0;
  const double margin = studentsMargin(n - 1) * sd / std::sqrt(n);
  low = mean - margin;
  high = mean + margin;
}

Difference::Difference(const Estimate& first, const Estimate& second) : value(first.mean - second.mean) {
  const double ofFirst = first.sd * first.sd / first.n;
  const double ofSecond = second.sd * second.sd / second.n;
  const double variance = ofFirst + ofSecond;
  if (!std::isnormal(variance)) return;
  degrees = 1 / (std::pow(ofFirst / variance, 2) / (first.n - 1) + std::pow(ofSecond / variance, 2) / (second.n - 1));
  t = value / std::sqrt(variance);
  p = 2 * cdf(boost::math::students_t(degrees), -std::abs(t));
  low = value - studentsMargin(degrees) * std::sqrt(variance);
  high = 2 * value - low;
}

Difference::Difference(const Estimate& ofPairs) : value(ofPairs.mean) {
  if (!std::isnormal(ofPairs.sd)) return;
  degrees = ofPairs.n - 1;
  t = value / ofPairs.sd * std::sqrt(ofPairs.n);
  p = 2 * cdf(boost::math::students_t(degrees), -std::abs(t));
  std::tie(low, high) = std::tie(ofPairs.low, ofPairs.high);
}

std::vector<double> holmCorrected(const std::vector<double>& p) {
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < p.size(); ++index)
    if (std::isfinite(p[index])) order.push_back(index);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p[index]; });
  std::vector<double> corrected(p.size(), NAN);
  double highest = 0;
  for (std::size_t left = order.size(); const std::size_t index : order) {
    highest = std::max(highest, static_cast<double>(left--) * p[index]);
    corrected[index] = std::min(1.0, highest);
  }
  return corrected;
}

double zPrime(const Estimate& negative, const Estimate& positive) {
  if (std::min(negative.n, positive.n) < fewestForZPrime || negative.mean == positive.mean) return NAN;
  return 1 - 3 * (negative.sd + positive.sd) / std::abs(positive.mean - negative.mean);
}

}  // namespace cellreel
