#include "core/stages/structuring_element.hpp"

namespace cellreel::stages {

StructuringElement StructuringElement::square(int radius) {
  StructuringElement element;
  element.radius_ = radius;
  return element;
}

StructuringElement StructuringElement::disk(int radius) {
  StructuringElement element = square(radius);
  for (int dy = -radius; dy <= radius; ++dy) {
    const auto half = static_cast<int>(std::sqrt(radius * radius - dy * dy));
    element.runs_.push_back({dy, -half, half});
  }
  return element;
}

StructuringElement StructuringElement::cross(int radius) {
  StructuringElement element = square(radius);
  for (int dy = -radius; dy <= radius; ++dy)
    element.runs_.push_back(dy == 0 ? op::ShapeRun{0, -radius, radius} : op::ShapeRun{dy, 0, 0});
  return element;
}

StructuringElement StructuringElement::drawn(const Grid& grid) {
  StructuringElement element = square(greater(grid.width, grid.height) / 2);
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

Frame StructuringElement::extreme(Worker& worker, const Frame& input, bool greatest) const {
  if (radius_ == 0) return input;
  std::vector<op::ShapeRun> runs = runs_;
  if (greatest)
    for (op::ShapeRun& run : runs) run = {-run.dy, -run.right, -run.left};
  return worker.run(op::ExtremeUnder{input, radius_, runs, greatest});
}

}  // namespace cellreel::stages
