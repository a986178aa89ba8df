#pragma once

#include <array>
#include <cmath>
#include <vector>

namespace cellreel {

struct Observation {
  /// Its levels of the two factors, from 0.
  std::array<int, 2> levels{};
  double value = 0;
};

/// NaN where the data cannot tell.
struct Effect {
  double squares = NAN;
  int degrees = 0;
  int residualDegrees = 0;
  double f = NAN;
  double p = NAN;
};

/// The analysis of variance with sums of squares of type II, which suit groups of unequal size: the effects of the
/// first factor, of the second, and of their interaction.
std::array<Effect, 3> twoWayAnova(const std::vector<Observation>& observations);

}  // namespace cellreel
