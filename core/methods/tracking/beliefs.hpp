#pragma once

#include <array>
#include <vector>

namespace cellreel {

/// An event that takes up some members, which no other event can then have.
struct Claim {
  /// Two or three; a lacking one is -1.
  std::array<int, 3> members{};
  /// How much likelier it is than leaving its members free.
  double odds = 0;
};

/// The probability of each claim, by belief propagation. So a row of cells that would all have to shift is weighed as
/// a whole.
std::vector<double> beliefsIn(const std::vector<Claim>& claims, int memberCount);

}  // namespace cellreel
