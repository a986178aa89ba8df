#include "core/methods/learning/size_trial.hpp"

#include "core/base/disk.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/ops/evidence_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/learning/diameter.hpp"
#include "core/methods/measuring/overlap.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {
namespace {

Frame withAxesSwapped(Worker& worker, const Frame& frame) {
  return frame ? worker.run(op::Warp{frame, {.xx = 0, .xy = 1, .yx = 1, .yy = 0}, {frame.height(), frame.width()}})
               : Frame();
}

op::Cells cellsWithin(Worker& worker, const SizeTrial& trial, op::Box box) {
  const Point corner{1.0 * (box.left - trial.box.left), 1.0 * (box.top - trial.box.top)};
  return worker.run(op::IndexCells{worker.run(op::Reframe{trial.found.labels, {box.size, corner}})});
}

}  // namespace

SizeTrial::SizeTrial(Worker& worker, const Frame& weights, const CellPicture& picture, double assumedDiameter,
                     Point middle, double workingSide, bool mirrored)
    : box(boxAround(middle, workingSide / workingScaleFor(assumedDiameter, picture.cells.size()),
                    picture.cells.size())) {
  CellPicture part = partOf(worker, picture, box);
  if (mirrored) part = {withAxesSwapped(worker, part.cells), withAxesSwapped(worker, part.nuclei), part.leastSpan};
  found = findCells(worker, weights, part, {assumedDiameter});
  if (mirrored) found.labels = worker.run(op::Convert{withAxesSwapped(worker, found.labels), PixelType::U32});
}

SizeEstimate SizeTrial::estimate() const {
  double area = 0;
  for (const FoundCell& cell : found.cells) area += cell.area;
  return {diameterOf(found.cells), area / static_cast<double>(box.size.pixels()),
          static_cast<double>(found.cells.size())};
}

Agreement::Agreement(Worker& worker, const SizeTrial& a, const SizeTrial& b) {
  const int left = greater(a.box.left, b.box.left);
  const int top = greater(a.box.top, b.box.top);
  const op::Box both{left,
                     top,
                     {lesser(a.box.left + a.box.size.width, b.box.left + b.box.size.width) - left,
                      lesser(a.box.top + a.box.size.height, b.box.top + b.box.size.height) - top}};
  const op::Cells first = cellsWithin(worker, a, both);
  const op::Cells second = cellsWithin(worker, b, both);
  cells = first.count + second.count;
  if (first.count == 0 || second.count == 0) return;
  const auto areasOf = [&](const op::Cells& of) {
    std::vector<double> areas;
    for (const op::ShapeSums& cell : shapesOf(worker, of))
      if (cell.area > 0) areas.push_back(static_cast<double>(cell.area));
    return areas;
  };
  const std::vector<double> firstAreas = areasOf(first);
  const std::vector<double> secondAreas = areasOf(second);
  for (const auto& [later, earlier, pixels] : overlapsOf(worker, first, second))
    if (const double share = pixels / (firstAreas[earlier] + secondAreas[later] - pixels); share > 0.5) {
      ++twins;
      twinOverlap += share;
    }
}

CheckedTrial::CheckedTrial(Worker& worker, const Frame& weights, const CellPicture& picture, double assumedDiameter,
                           double workingSide, const std::function<bool(const SizeEstimate&)>& isWorthChecking)
    : middle(busiestPlace(worker, picture.cells, workingSide / workingScaleFor(assumedDiameter, picture.cells.size()))),
      trial(worker, weights, picture, assumedDiameter, middle, workingSide, false) {
  if (isWorthChecking(trial.estimate()))
    agreement = {worker, trial, {worker, weights, picture, step * assumedDiameter, middle, workingSide / 1.2, true}};
}

double diameterOf(std::vector<FoundCell> cells) {
  const auto weightOf = [](const FoundCell& cell) { return std::sqrt(cell.area) * std::pow(cell.confidence, 2); };
  std::ranges::sort(cells, {}, &FoundCell::area);
  double left = 0;
  for (const FoundCell& cell : cells) left += weightOf(cell) / 2;
  for (const FoundCell& cell : cells)
    if (left -= weightOf(cell); left <= 0) return diameterOfDisk(cell.area);
  return 0;
}

Point busiestPlace(Worker& worker, const Frame& frame, double side) {
  constexpr int coarseSide = 400;
  const int factor = greater(2, divideUp(greater(frame.width(), frame.height()), coarseSide));
  const Frame coarse = worker.run(op::Shrink{frame, factor});
  const int reach = clamped(static_cast<int>(side / factor / 5), 1, 60);
  const Frame detail = worker.run(op::Combine{coarse, boxBlur(worker, coarse, reach)});
  const Frame amount = worker.run(op::Absolute{detail});
  const auto amounts = worker.readTable<float>(boxBlur(worker, amount, reach));
  const auto best = static_cast<int>(std::ranges::max_element(amounts) - amounts.begin());
  const int row = best / coarse.width();
  return Point{best % coarse.width() + 0.5, row + 0.5} * factor;
}

}  // namespace cellreel
