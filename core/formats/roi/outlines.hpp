#pragma once

#include <map>
#include <vector>

#include "core/compute/frame.hpp"

namespace cellreel {

/// The corner at the top left of pixel (x, y).
struct Corner {
  int x = 0;
  int y = 0;
};

/// A closed line along pixel edges, by the corners at which it turns.
using Outline = std::vector<Corner>;

/// For each label, the outlines of its pieces and holes. Filled by the even-odd rule, they give back its pixels.
std::map<u32, std::vector<Outline>> outlinesOf(View<const u32> labels);

}  // namespace cellreel
