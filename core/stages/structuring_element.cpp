#include "core/stages/structuring_element.hpp"

#include "core/compute/ops/volume_ops.hpp"
#include "core/compute/slices.hpp"

namespace cellreel::stages {

StructuringElement StructuringElement::square(int radius) {
  return {Form::Square, radius};
}

StructuringElement StructuringElement::disk(int radius) {
  return diskWithin(radius * radius);
}

StructuringElement StructuringElement::diskWithin(double squaredRadius) {
  const auto radius = static_cast<int>(std::sqrt(squaredRadius));
  StructuringElement element(Form::Disk, radius);
  for (int dy = -radius; dy <= radius; ++dy) {
    const auto half = static_cast<int>(std::sqrt(squaredRadius - dy * dy));
    element.runs_.push_back({dy, -half, half});
  }
  return element;
}

StructuringElement StructuringElement::cross(int radius) {
  StructuringElement element(Form::Cross, radius);
  for (int dy = -radius; dy <= radius; ++dy)
    element.runs_.push_back(dy == 0 ? op::ShapeRun{0, -radius, radius} : op::ShapeRun{dy, 0, 0});
  return element;
}

StructuringElement StructuringElement::drawn(const Grid& grid) {
  StructuringElement element(Form::Drawn, greater(grid.width, grid.height) / 2);
  for (int index = 0; index < std::ssize(grid.cells); ++index) {
    if (grid.cells[index] == 0) continue;
    const int dx = index % grid.width - grid.width / 2;
    if (index % grid.width > 0 && grid.cells[index - 1] != 0)
      element.runs_.back().right = dx;
    else
      element.runs_.push_back({index / grid.width - grid.height / 2, dx, dx});
  }
  return element;
}

Frame StructuringElement::withinSlices(Worker& worker, const Frame& input, bool greatest) const {
  if (radius_ == 0) return input;
  std::vector<op::ShapeRun> runs = runs_;
  if (greatest)
    for (op::ShapeRun& run : runs) run = {-run.dy, -run.right, -run.left};
  return fromSlices(worker, input.size(), [&](int z) {
    return worker.run(op::ExtremeUnder{sliceOf(worker, input, z), radius_, runs, greatest});
  });
}

Frame StructuringElement::extreme(Worker& worker, const Frame& input, bool greatest) const {
  Frame result = withinSlices(worker, input, greatest);
  const int slices = input.size().slicesWithin(radius_);
  if (slices == 0 || form_ == Form::Drawn) return result;
  if (form_ != Form::Disk)
    return worker.run(op::ExtremeInDepth{result, form_ == Form::Square ? result : input, 1, slices, greatest});
  // A ball is a stack of ever smaller disks.
  for (int steps = 1; steps <= lesser(slices, input.depth()); ++steps)
    if (const double rest = radius_ * radius_ - std::pow(1.0 * steps * input.size().zStep, 2); rest >= 0)
      result = worker.run(
          op::ExtremeInDepth{result, diskWithin(rest).withinSlices(worker, input, greatest), steps, steps, greatest});
  return result;
}

}  // namespace cellreel::stages
