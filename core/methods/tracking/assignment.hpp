#pragma once

#include <vector>

namespace cellreel {

struct Option {
  int column = 0;
  /// Below 0, since leaving a row without a column costs nothing.
  double cost = 0;
};

/// For each row its column or -1, at the least total cost. It follows shortest augmenting paths, which stay local, so
/// the time is about linear in the number of rows.
std::vector<int> assignOptimally(const std::vector<std::vector<Option>>& rows, int columnCount);

}  // namespace cellreel
