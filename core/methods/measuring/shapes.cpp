#include "core/methods/measuring/shapes.hpp"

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

ShapeMeasures::ShapeMeasures(Worker& worker, const op::Cells& cells)
    : table(worker.run(op::SumShapes{cells})),
      sums(worker.fetchTable<op::ShapeSums>(table)),
      spans(worker.run(op::FindRowSpans{cells, table})),
      rowsSpanned(worker.fetchTable<int>(spans.ends.pixel(cells.count, 0))) {}

ColumnFill ShapeMeasures::ofCells(const Lengths& lengths) const {
  const std::string& unit = lengths.unit;
  return {{"label", "x_px", "y_px", "x_" + unit, "y_" + unit, "area_" + lengths.areaUnit(), "major_axis_" + unit,
           "minor_axis_" + unit, "eccentricity", "orientation_deg"},
          [this, &lengths](int rank) {
            const Ellipse ellipse(sums[rank], lengths.aspect);
            const Point place = lengths.of(ellipse.centre);
            return std::array{1.0 * sums[rank].label,
                              ellipse.centre.x,
                              ellipse.centre.y,
                              place.x,
                              place.y,
                              lengths.areaPerPixel() * static_cast<double>(sums[rank].area),
                              lengths.perPixel * ellipse.major,
                              lengths.perPixel * ellipse.minor,
                              ellipse.eccentricity(),
                              ellipse.angleDeg};
          }};
}

void ShapeMeasures::fillFrame(const Lengths& lengths, Columns& columns) const {
  const std::string area = "area_" + lengths.areaUnit();
  columns.frame["count"] = static_cast<double>(sums.values().size() - 1);
  columns.frame["mean_" + area] = columns.meanOf(area);
}

OutlineMeasures::OutlineMeasures(Worker& worker, const Scene& scene, const ShapeMeasures& shapes)
    : worker_(worker),
      cells_(scene.cells),
      sums_(shapes.sums),
      hulls_(worker.fetchTable<u64>(worker.run(op::ConvexAreas{cells_, shapes.spans, shapes.rowsSpanned[0]}))),
      edges_(worker.fetchTable<op::EdgeCounts>(worker.run(op::CountEdges{cells_, scene.included}))),
      slots_(8 * (cells_.count + 1)),
      neighbours_(worker.fetchTable<u32>(worker.run(op::CountNeighbours{cells_, slots_}))) {}

ColumnFill OutlineMeasures::ofCells(const Lengths& lengths) {
  // Cells in one piece have under three pairs each, so only scattered ones need more slots.
  while (neighbours_[0] != 0) {
    slots_ *= 4;
    neighbours_ = worker_.fetchTable<u32>(worker_.run(op::CountNeighbours{cells_, slots_}));
    worker_.finish();
  }
  const double side = std::sqrt(lengths.areaPerPixel());
  return {{"perimeter_" + lengths.unit, "circularity", "touches_border", "solidity", "neighbours"},
          [this, side](int rank) {
            const auto area = static_cast<double>(sums_[rank].area);
            const double perimeter = perimeterOf(edges_[rank]);
            return std::array{side * perimeter, 4 * std::numbers::pi * area / std::pow(perimeter, 2),
                              1.0 * (sums_[rank].onBorder | edges_[rank].cutOff),
                              area / static_cast<double>(hulls_[rank]), 1.0 * neighbours_[rank]};
          }};
}

}  // namespace cellreel
