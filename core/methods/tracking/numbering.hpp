#pragma once

#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// A number that the track through a cell should have.
using NumberClaim = std::pair<Visit, u32>;

/// Each track of `before` claims its number at the first of its cells that `now` still has.
std::vector<NumberClaim> claimsOf(const Lineage& before, const Lineage& now);

/// The earliest claim on a track and on a number wins. The other tracks get numbers above `highest`, in the order of
/// the corrections that made them, so that the next correction leaves these as they are too.
void giveNumbers(Lineage& lineage, std::vector<NumberClaim> claims, u32 highest, const std::vector<Edit>& edits);

}  // namespace cellreel
