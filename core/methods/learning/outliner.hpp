#pragma once

#include "core/base/point.hpp"
#include "core/methods/learning/network_input.hpp"

namespace cellreel {

/// The corners of the cell that a click or a rough stroke lies in. The network is asked first, generously and at
/// several scales. If it sees no cell there, the strongest closed edge around the stroke is taken.
std::vector<Point> outlineCellAt(Worker& worker, const Frame& weights, const CellPicture& picture,
                                 const std::vector<Point>& stroke, double diameter);

}  // namespace cellreel
