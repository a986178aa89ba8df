#pragma once

#include <vector>

#include "core/compute/ops/level_rules.hpp"
#include "core/compute/worker.hpp"

namespace cellreel {

/// A frame's histogram on the host.
struct Histogram {
  std::vector<u32> counts;
  LevelScale scale;

  /// The lowest value that `share` of the pixels do not exceed.
  double quantile(double share) const;
  double mean() const;
  /// The median of the darkest large population and its standard deviation, judged by its darker half.
  std::pair<double, double> background() const;
  /// The histogram of the negated frame.
  Histogram negated() const;
};

/// With a mask, of the finite values under it.
Histogram histogramOf(Worker& worker, const Frame& frame, const Frame& mask = {});
ValueRange rangeOf(Worker& worker, const Frame& frame);

/// The standard deviation of the frame's noise, from the median residue.
double noiseOf(Worker& worker, const Frame& frame);

/// The mean of a(x, y) × b(x + dx, y + dy).
double meanProductOf(Worker& worker, const Frame& a, const Frame& b, int dx = 0, int dy = 0);

/// The mean cube of floats: for a frame with mean 0, its sign says which tail is longer.
double skewOf(Worker& worker, const Frame& frame);

/// The standard deviation of all the frame's values.
double spreadOf(Worker& worker, const Frame& frame);

}  // namespace cellreel
