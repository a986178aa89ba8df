#pragma once

#include "core/methods/learning/cell_finder.hpp"

// The part of `findCells` that takes the network through a volume along all three axes.

namespace cellreel {

/// Working pixels for each of the volume's, along x.
double volumeScaleFor(double diameter, Size volume);
op::Sinks findVolumeSinks(Worker& worker, const Frame& weights, const WorkingPlane& cells, const WorkingPlane& nuclei,
                          const FindingSettings& settings, float leastForeground);

/// The most pixels that go through the network together, and the memory in which its outputs are joined.
std::size_t sectionPixelsAtOnce(Size volume, double diameter);
std::size_t verdictBytesFor(Size volume, double diameter);

/// A box of a volume that holds a few cells in each direction.
struct VolumePart {
  /// `middle` is a place in the volume.
  VolumePart(Worker& worker, const CellPicture& whole, Point middle, double side);

  CellPicture picture;
  Point corner;
};

/// The typical width, as seen along z, of the cells that the network finds around a place; 0 if there are none.
double widthOfCellsAround(Worker& worker, const Frame& weights, const CellPicture& volume, Point middle,
                          const FindingSettings& settings);

}  // namespace cellreel
