#pragma once

#include "core/methods/tracking/link_graph.hpp"

// What the whole movie tells about single detections, once they are linked.
namespace cellreel {

/// Objects that are far smaller than the cells, and never there for more than two frames in a row.
std::set<Visit> flecksIn(const LinkGraph& graph);

/// Adds a cell to the frames in which it was not found, though it is there before and after and its place is free.
/// `spared` are the places, by frame, where the user has removed something.
void fillGaps(MovieDetections& movie, Links& links, Size frame, const std::multimap<int, Point>& spared);

/// Adds the motion that all objects share to each frame's `offset`.
void noteDrift(MovieDetections& movie, const Links& links);

}  // namespace cellreel
