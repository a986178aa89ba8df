#pragma once

#include <optional>

#include "core/base/point.hpp"
#include "core/methods/learning/cell_finder.hpp"
#include "core/methods/measuring/size_estimate.hpp"

namespace cellreel {

/// The diameter of the cells in a few frames of one movie, or nothing if the network finds none at any scale. `likely`
/// is that of the cells that the model was taught with, or 0. It is taken if the cells are about that wide.
std::optional<SizeEstimate> estimateDiameter(Worker& worker, const Frame& weights,
                                             const std::vector<CellPicture>& pictures, double likely);

/// A box of the picture, which must lie within it.
CellPicture partOf(Worker& worker, const CellPicture& picture, op::Box box);
/// The square around a place, moved and cut to fit the frame.
op::Box boxAround(Point centre, double side, Size frame);

}  // namespace cellreel
