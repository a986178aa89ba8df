#pragma once

#include "core/base/point.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The sums of each cell's shape, by rank.
std::vector<op::ShapeSums> shapesOf(Worker& worker, const op::Cells& cells);
/// Of any type of frame: those above 0.
double pixelsUnder(Worker& worker, const Frame& mask);
/// A mask or labels, cleared outside `included` if there is one.
Frame keptWithin(Worker& worker, const Frame& objects, const Frame& included);
/// Labels as they are, and a mask's separate objects numbered.
Frame asLabels(Worker& worker, const Frame& objects);

/// Sets the columns of the cells' places, in pixels and in the movie's unit.
void setCentres(const std::vector<Point>& centres, const Lengths& lengths, Columns& columns);
/// Each cell's label, place, size, shape and neighbours, and the frame's count and mean area.
void measureShapes(Worker& worker, const Scene& scene, const Lengths& lengths, Columns& columns);

}  // namespace cellreel
