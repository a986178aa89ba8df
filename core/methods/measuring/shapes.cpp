#include "core/methods/measuring/shapes.hpp"

#include "core/compute/ops/warp_ops.hpp"
#include "core/methods/measuring/cell_mean.hpp"
#include "core/methods/measuring/cell_shape.hpp"

namespace cellreel {

std::vector<op::ShapeSums> shapesOf(Worker& worker, const op::Cells& cells) {
  return worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{cells}));
}

HostTable<op::Extent> fetchPixelsUnder(Worker& worker, const Frame& mask) {
  return worker.fetchTable<op::Extent>(worker.run(op::FindExtent{mask, mask}));
}

double pixelsUnder(Worker& worker, const Frame& mask) {
  const auto extent = fetchPixelsUnder(worker, mask);
  worker.finish();
  return extent[0].count;
}

Frame keptWithin(Worker& worker, const Frame& objects, const Frame& included) {
  return included ? worker.run(op::KeepWhere{objects, included}) : objects;
}

Frame asLabels(Worker& worker, const Frame& objects) {
  return objects.kind() == Kind::Mask ? worker.run(op::LabelComponents{objects}) : objects;
}

ColumnFill placesOf(const Lengths& lengths, const std::function<Point(int)>& centreOf) {
  const std::string& unit = lengths.unit;
  if (!lengths.ofVolumes())
    return {{"x_px", "y_px", "x_" + unit, "y_" + unit}, [=](int rank) {
              const Point centre = centreOf(rank);
              return std::array{centre.x, centre.y, lengths.of(centre).x, lengths.of(centre).y};
            }};
  return {{"x_px", "y_px", "z_px", "slice", "x_" + unit, "y_" + unit, "z_" + unit}, [=](int rank) {
            const Point centre = centreOf(rank);
            const Point place = lengths.of(centre);
            return std::array{centre.x, centre.y, centre.z, centre.z / lengths.zStep, place.x, place.y, place.z};
          }};
}

ShapeMeasures::ShapeMeasures(Worker& worker, const op::Cells& cells)
    : table(worker.run(op::SumShapes{cells})),
      sums(worker.fetchTable<op::ShapeSums>(table)),
      spans(worker.run(op::FindRowSpans{cells, table})),
      rowsSpanned(worker.fetchTable<int>(spans.ends.pixel(cells.count, 0))) {}

ColumnFill ShapeMeasures::ofCells(const Lengths& lengths) const {
  const std::string& unit = lengths.unit;
  return {{"label", "x_px", "y_px", "x_" + unit, "y_" + unit, "major_axis_" + unit, "minor_axis_" + unit,
           "eccentricity", "orientation_deg"},
          [this, &lengths](int rank) {
            const Ellipse ellipse(sums[rank], lengths.aspect);
            const Point place = lengths.of(ellipse.centre);
            return std::array{1.0 * sums[rank].label,
                              ellipse.centre.x,
                              ellipse.centre.y,
                              place.x,
                              place.y,
                              lengths.perPixel * ellipse.major,
                              lengths.perPixel * ellipse.minor,
                              ellipse.eccentricity(),
                              ellipse.angleDeg};
          }};
}

OutlineMeasures::OutlineMeasures(Worker& worker, const Scene& scene, const ShapeMeasures& shapes,
                                 const Lengths& lengths)
    : worker_(worker),
      lengths_(lengths),
      cells_(scene.cells),
      sums_(shapes.sums),
      edges_(worker.fetchTable<op::EdgeCounts>(worker.run(op::CountEdges{cells_, scene.included}))),
      slots_(8 * (cells_.count + 1)),
      neighbours_(worker.fetchTable<u32>(worker.run(op::CountNeighbours{cells_, slots_}))),
      side_(greater(1.0, lengths.aspect) * greater(1.0, lengths.moviePixel)),
      tracedSums_(sums_),
      tracedEdges_(edges_) {
  if (side_ == 1 && lengths.aspect == 1)
    hulls_ = worker.fetchTable<u64>(worker.run(op::ConvexAreas{cells_, shapes.spans, shapes.rowsSpanned[0]}));
  else
    traceOnSquarePixels();
}

// The steps of oblong or enlarged pixels would lengthen an outline, so it is sampled no finer than it was recorded.
void OutlineMeasures::traceOnSquarePixels() {
  const auto across = static_cast<float>(side_);
  const auto down = static_cast<float>(side_ / lengths_.aspect);
  const op::PixelMap map{across, 0, (across - 1) / 2, 0, down, (down - 1) / 2};
  const op::Cells square = cells_.covering(worker_, worker_.run(op::WarpToNearest{cells_.labels, map}));
  const ShapeMeasures shapes(worker_, square);
  worker_.finish();
  tracedSums_ = shapes.sums;
  tracedEdges_ = worker_.fetchTable<op::EdgeCounts>(worker_.run(op::CountEdges{square, {}}));
  hulls_ = worker_.fetchTable<u64>(worker_.run(op::ConvexAreas{square, shapes.spans, shapes.rowsSpanned[0]}));
}

ColumnFill OutlineMeasures::ofCells() {
  // Cells in one piece have under three pairs each, so only scattered ones need more slots.
  while (neighbours_[0] != 0) {
    slots_ *= 4;
    neighbours_ = worker_.fetchTable<u32>(worker_.run(op::CountNeighbours{cells_, slots_}));
    worker_.finish();
  }
  // An outline runs through the middles of the outer pixels, and so lies farther in where these are coarser.
  const double lost = std::numbers::pi * (side_ - lesser(1.0, lengths_.aspect) * lengths_.moviePixel);
  return {
      {"area_" + lengths_.areaUnit(), "perimeter_" + lengths_.unit, "circularity", cutColumn, "solidity", "neighbours"},
      [this, lost](int rank) {
        const auto pixels = static_cast<double>(sums_[rank].area);
        const double perimeter = side_ * perimeterOf(tracedEdges_[rank]) + lost;
        return std::array{lengths_.areaPerPixel() * pixels,
                          lengths_.perPixel * perimeter,
                          4 * std::numbers::pi * pixels * lengths_.aspect / std::pow(perimeter, 2),
                          1.0 * (sums_[rank].onBorder | edges_[rank].cutOff),
                          static_cast<double>(tracedSums_[rank].area) / static_cast<double>(hulls_[rank]),
                          1.0 * neighbours_[rank]};
      }};
}

}  // namespace cellreel
