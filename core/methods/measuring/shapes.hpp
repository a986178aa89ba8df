#pragma once

#include "core/compute/ops/cell_outline_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/scene.hpp"

namespace cellreel {

/// The sums of each cell's shape, by rank.
std::vector<op::ShapeSums> shapesOf(Worker& worker, const op::Cells& cells);
/// Starts to count the pixels above 0, in any type of frame.
HostTable<op::Extent> fetchPixelsUnder(Worker& worker, const Frame& mask);
double pixelsUnder(Worker& worker, const Frame& mask);
/// A mask or labels, cleared outside `included` if there is one.
Frame keptWithin(Worker& worker, const Frame& objects, const Frame& included);
/// Labels as they are, and a mask's separate objects numbered.
Frame asLabels(Worker& worker, const Frame& objects);

/// The columns of the cells' places, from those in the frame by rank.
ColumnFill placesOf(const Lengths& lengths, const std::function<Point(int rank)>& centreOf);

/// Each cell's label, place and ellipse. Making it starts the worker, which must finish before `ofCells`.
struct ShapeMeasures {
  ShapeMeasures(Worker& worker, const op::Cells& cells);

  ColumnFill ofCells(const Lengths& lengths) const;

  Frame table;
  HostTable<op::ShapeSums> sums;
  op::RowSpans spans;
  HostTable<int> rowsSpanned;
};

/// Each cell's area, perimeter, solidity and neighbours. It builds on finished shapes, and starts the worker in the
/// same way.
class OutlineMeasures {
 public:
  OutlineMeasures(Worker& worker, const Scene& scene, const ShapeMeasures& shapes, const Lengths& lengths);

  ColumnFill ofCells();

 private:
  void traceOnSquarePixels();

  Worker& worker_;
  const Lengths& lengths_;
  op::Cells cells_;
  HostTable<op::ShapeSums> sums_;
  HostTable<op::EdgeCounts> edges_;
  int slots_;
  HostTable<u32> neighbours_;
  /// The pixels along which outlines are traced: their side, in widths of the frame's own, and the cells on them.
  double side_;
  HostTable<op::ShapeSums> tracedSums_;
  HostTable<op::EdgeCounts> tracedEdges_;
  HostTable<u64> hulls_;
};

}  // namespace cellreel
