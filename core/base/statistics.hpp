#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace cellreel {

/// The median size of normal noise, in standard deviations.
constexpr double medianOfHalfNormal = 0.6745;

/// Interpolates between neighbours. No values give 0.
inline double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::nth_element(values.begin(), below, values.end());
  const double rest = place - std::floor(place);
  return rest > 0 ? std::lerp(*below, *std::min_element(below + 1, values.end()), rest) : *below;
}

/// The mean of the finite values among those added, or NaN if there are none.
struct FiniteMean {
  double sum = 0;
  double count = 0;

  void add(double value) {
    if (std::isfinite(value)) add({value, 1});
  }
  void add(FiniteMean more) {
    sum += more.sum;
    count += more.count;
  }
  double value() const { return sum / count; }
};

inline double meanOfFinite(const std::vector<double>& values) {
  FiniteMean mean;
  for (const double value : values) mean.add(value);
  return mean.value();
}

inline double median(std::vector<double> values) {
  return quantile(std::move(values), 0.5);
}

}  // namespace cellreel
