#pragma once

#include <vector>

#include "core/compute/ops/level_ops.hpp"

namespace cellreel {

/// A frame's histogram on the host.
struct Histogram {
  std::vector<u32> counts;
  LevelScale scale;

  bool isEmpty() const;
  /// The lowest value that `share` of the pixels do not exceed.
  double quantile(double share) const;
  double mean() const;
  /// The median of the darkest large population and its standard deviation, judged by its darker half.
  std::pair<double, double> background() const;
};

/// Making it starts the worker, which must finish before the results are asked for.
class PendingHistogram {
 public:
  /// `range` is an optional table of one ValueRange, over which floats are binned.
  PendingHistogram(Worker& worker, const Frame& frame, const Frame& mask, const Frame& range = {});
  /// For floats it may count again, and wait. Whole numbers are quicker if the frame's highest is known.
  Histogram result(float highest = HUGE_VALF) const;

 private:
  Histogram asCounted() const;

  Worker& worker_;
  Frame frame_;
  Frame mask_;
  HostTable<u32> counts_;
  HostTable<LevelScale> scale_;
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
