#include "core/stages/structuring_element.hpp"

#include "core/ops/tap_ops.hpp"

namespace cellreel::stages {
namespace {

/// From the extremes over `span` pixels along one axis to those over `wanted`, which is at most four times as many.
Frame lengthened(Worker& worker, const Frame& spans, int span, int wanted, bool vertical, bool greatest) {
  std::vector<op::Tap> taps;
  for (int start = 0; start < wanted; start += span) {
    const int offset = lesser(start, wanted - span);
    taps.push_back({spans, vertical ? 0 : offset, vertical ? offset : 0});
  }
  const int lost = wanted - span;
  return worker.run(
      op::Extreme{taps, {spans.width() - (vertical ? 0 : lost), spans.height() - (vertical ? lost : 0)}, greatest});
}

}  // namespace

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
  for (int dy = -radius; dy <= radius; ++dy) element.runs_.push_back(dy == 0 ? Run{0, -radius, radius} : Run{dy, 0, 0});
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
  Frame result = worker.run(op::Pad{input, radius_});
  if (runs_.empty()) {
    const int side = 2 * radius_ + 1;
    for (const bool vertical : {true, false})
      for (int span = 1; span < side; span *= 4)
        result = lengthened(worker, result, span, lesser(4 * span, side), vertical, greatest);
    return result;
  }
  // Any run is covered by two spans whose length is a power of two.
  std::vector<Frame> spans{result};
  std::vector<op::Tap> taps;
  for (const Run& given : runs_) {
    const Run run = greatest ? Run{-given.dy, -given.right, -given.left} : given;
    const int length = run.right - run.left + 1;
    const int power = highestBit(length);
    for (auto known = static_cast<int>(spans.size()); known <= power; ++known)
      spans.push_back(lengthened(worker, spans.back(), 1 << (known - 1), 1 << known, false, greatest));
    taps.push_back({spans[power], radius_ + run.left, radius_ + run.dy});
    if (length > 1 << power) taps.push_back({spans[power], radius_ + run.right + 1 - (1 << power), radius_ + run.dy});
  }
  return worker.run(op::Extreme{taps, input.size(), greatest});
}

}  // namespace cellreel::stages
