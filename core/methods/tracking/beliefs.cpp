#include "core/methods/tracking/beliefs.hpp"

#include <algorithm>
#include <cmath>

namespace cellreel {

std::vector<double> beliefsIn(const std::vector<Claim>& claims, int memberCount) {
  constexpr int mostRounds = 60;
  constexpr double settled = 0.002;
  // What each claim offers to each of its members, and all that each member is offered.
  std::vector<std::array<double, 3>> offers(claims.size());
  std::vector<double> totals(memberCount);
  std::vector<int> lastChange(memberCount);
  std::vector<double> beliefs(claims.size());
  std::vector<int> claimCounts(memberCount + 1);
  for (const Claim& claim : claims)
    for (const int member : claim.members) claimCounts[member + 1] += member >= 0 ? 1 : 0;
  std::vector<std::size_t> contested;
  for (std::size_t index = 0; index < claims.size(); ++index) {
    beliefs[index] = claims[index].odds / (1 + claims[index].odds);
    if (std::ranges::any_of(claims[index].members, [&](int member) { return claimCounts[member + 1] > 1; }))
      contested.push_back(index);
  }
  for (int round = 0, changes = 1; round < mostRounds && changes > 0; ++round) {
    changes = 0;
    for (const std::size_t index : contested) {
      const auto& [members, odds] = claims[index];
      const int count = members.back() < 0 ? 2 : 3;
      if (std::none_of(members.begin(), members.begin() + count, [&](int own) { return lastChange[own] >= round - 2; }))
        continue;
      std::array<double, 3>& offered = offers[index];
      std::array<double, 3> rivals{1, 1, 1};
      for (int own = 0; own < count; ++own) rivals[own] += std::max(0.0, totals[members[own]] - offered[own]);
      const double net = odds / (rivals[0] * rivals[1] * rivals[2]);
      const double belief = net / (1 + net);
      const bool hasChanged = std::abs(belief - beliefs[index]) > settled;
      beliefs[index] = belief;
      changes += hasChanged ? 1 : 0;
      for (int own = 0; own < count; ++own) {
        // Full steps would swing between two answers.
        const double offer = round == 0 ? std::cbrt(odds) : std::sqrt(net * rivals[own] * offered[own]);
        totals[members[own]] += offer - offered[own];
        if (hasChanged || std::abs(offer - offered[own]) > 0.1 * totals[members[own]]) {
          lastChange[members[own]] = round;
          ++changes;
        }
        offered[own] = offer;
      }
    }
  }
  return beliefs;
}

}  // namespace cellreel
