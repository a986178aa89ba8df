#pragma once

#include "core/formats/tracks/track_graph.hpp"
#include "core/methods/tracking/numbering.hpp"

namespace cellreel {

/// Another program's tracks, laid over the cells that were found.
struct GivenLinks {
  /// Each node stands for the cell that it lies in. Links pass over the nodes that lie in none.
  GivenLinks(const TrackGraph& graph, const MovieDetections& movie, const Framing& framing);

  Links links;
  /// The graph's own numbers, if it has any that are small enough.
  std::vector<NumberClaim> claims;
  std::size_t nodesWithoutCell = 0;
};

}  // namespace cellreel
