#pragma once

#include <vector>

namespace cellreel {

/// A value above both its neighbours, or the middle of a flat top, as in SciPy's `find_peaks`.
struct Summit {
  int index = 0;
  /// The lowest places on each side before the values rise above it, and its height over the higher of them.
  int leftBase = 0;
  int rightBase = 0;
  double prominence = 0;

  /// Where the values have first fallen to `level` on either side, between two indices; at most at its base.
  double leftAt(const std::vector<float>& values, double level) const;
  double rightAt(const std::vector<float>& values, double level) const;
};

/// Those that reach `lowest`.
std::vector<Summit> summitsOf(const std::vector<float>& values, double lowest);

}  // namespace cellreel
