#pragma once

#include <vector>

namespace cellreel {

/// The time through which a cell is watched. Both ends are included.
struct Lifetime {
  double start = 0;
  double end = 0;
  /// The event ends it. Otherwise the cell only goes out of sight.
  bool hasEvent = false;
};

/// Kaplan and Meier's estimate at rising times, for cells that may also come into sight late.
std::vector<double> percentSurviving(const std::vector<Lifetime>& lives, const std::vector<double>& times);

}  // namespace cellreel
