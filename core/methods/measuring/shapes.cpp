#include "core/methods/measuring/shapes.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/ops/cell_outline_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"

namespace cellreel {
namespace {

/// Waits for the worker.
HostTable<u32> neighboursOf(Worker& worker, const op::Cells& cells) {
  // Cells in one piece have under three pairs each, so only scattered ones need a second try.
  for (int slots = 8 * (cells.count + 1);; slots *= 4) {
    auto counts = worker.fetchTable<u32>(worker.run(op::CountNeighbours{cells, slots}));
    worker.finish();
    if (counts[0] == 0) return counts;
  }
}

}  // namespace

std::vector<op::ShapeSums> shapesOf(Worker& worker, const op::Cells& cells) {
  return worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{cells}));
}

double pixelsUnder(Worker& worker, const Frame& mask) {
  return worker.readTable<op::Extent>(worker.run(op::FindExtent{mask, mask})).front().count;
}

Frame keptWithin(Worker& worker, const Frame& objects, const Frame& included) {
  return included ? worker.run(op::KeepWhere{objects, included}) : objects;
}

Frame asLabels(Worker& worker, const Frame& objects) {
  return objects.kind() == Kind::Mask ? worker.run(op::LabelComponents{objects}) : objects;
}

void setCentres(const std::vector<Point>& centres, const Lengths& lengths, Columns& columns) {
  const auto count = static_cast<int>(centres.size());
  columns.fill("x_px", count, [&](int rank) { return centres[rank - 1].x; });
  columns.fill("y_px", count, [&](int rank) { return centres[rank - 1].y; });
  columns.fill("x_" + lengths.unit, count, [&](int rank) { return lengths.of(centres[rank - 1]).x; });
  columns.fill("y_" + lengths.unit, count, [&](int rank) { return lengths.of(centres[rank - 1]).y; });
}

void measureShapes(Worker& worker, const Scene& scene, const Lengths& lengths, Columns& columns) {
  const Frame shapeTable = worker.run(op::SumShapes{scene.cells});
  const auto sums = worker.fetchTable<op::ShapeSums>(shapeTable);
  // The host fits the ellipses while a GPU works on the outlines.
  worker.finish();
  const auto hulls = worker.fetchTable<u64>(worker.run(op::ConvexAreas{scene.cells, shapeTable}));
  const auto edges = worker.fetchTable<op::EdgeCounts>(worker.run(op::CountEdges{scene.cells, scene.included}));
  std::vector<Ellipse> ellipses(scene.cells.count);
  parallelInStretches(scene.cells.count, cellsWorthAThread / 8, [&](int first, int end) {
    for (int index = first; index < end; ++index) ellipses[index] = Ellipse(sums[index + 1], lengths.aspect);
  });

  std::vector<Point> centres(ellipses.size());
  std::ranges::transform(ellipses, centres.begin(), &Ellipse::centre);
  setCentres(centres, lengths, columns);
  const HostTable<u32> neighbours = neighboursOf(worker, scene.cells);

  const auto fill = [&](const std::string& name, const auto& valueOf) {
    columns.fill(name, scene.cells.count, valueOf);
  };
  const auto areaOf = [&](int rank) { return static_cast<double>(sums[rank].area); };
  const std::string area = "area_" + lengths.areaUnit();
  fill("label", [&](int rank) { return sums[rank].label; });
  fill(area, [&](int rank) { return lengths.areaPerPixel() * areaOf(rank); });
  fill("perimeter_" + lengths.unit,
       [&](int rank) { return std::sqrt(lengths.areaPerPixel()) * perimeterOf(edges[rank]); });
  fill("major_axis_" + lengths.unit, [&](int rank) { return lengths.perPixel * ellipses[rank - 1].major; });
  fill("minor_axis_" + lengths.unit, [&](int rank) { return lengths.perPixel * ellipses[rank - 1].minor; });
  fill("eccentricity", [&](int rank) { return ellipses[rank - 1].eccentricity(); });
  fill("circularity",
       [&](int rank) { return 4 * std::numbers::pi * areaOf(rank) / std::pow(perimeterOf(edges[rank]), 2); });
  fill("touches_border", [&](int rank) { return sums[rank].onBorder | edges[rank].cutOff; });
  fill("solidity", [&](int rank) { return areaOf(rank) / static_cast<double>(hulls[rank]); });
  fill("orientation_deg", [&](int rank) { return ellipses[rank - 1].angleDeg; });
  fill("neighbours", [&](int rank) { return neighbours[rank]; });

  columns.frame["count"] = scene.cells.count;
  columns.frame["mean_" + area] = meanOfFinite(columns.cells.at(area));
}

}  // namespace cellreel
