#pragma once

#include "core/methods/tracking/lineage.hpp"

namespace cellreel {

/// Something that is more often a fault of the recipe than an event of the cells. Places are in the movie's pixels.
struct Doubt {
  Sighting cell;
  u32 label = 0;
  /// It follows "Cell 12".
  std::string reason;
  /// From 0 to 1. For tracks, it is the probability of an error.
  double weight = 0;
  /// What to compare: the cell or its place before and after, and another that it may be instead.
  std::array<Sighting, 2> sides{cell, cell};
  std::optional<Sighting> other{};
  /// The likeliest correction, in words and as edits; there may be none.
  std::string remedy{};
  std::vector<Edit> edits{};

  /// The worst come first in this order.
  using Rank = std::tuple<double, int, double, double>;
  Rank rank() const { return {-weight, cell.frame, cell.place.y, cell.place.x}; }
};

struct TrackDoubts {
  /// Links, loose ends, deaths and fusions.
  std::vector<Doubt> listed;
  /// The errors to expect among the links that are too sure to be listed.
  double unlisted = 0;
};

TrackDoubts doubtsOf(const Lineage& lineage);

}  // namespace cellreel
