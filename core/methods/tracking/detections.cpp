#include "core/methods/tracking/detections.hpp"

#include <algorithm>
#include <ranges>

namespace cellreel {

std::array<bool, 2> Detection::cutsBy(Size frame) const {
  const double size = stretch.length();
  if (insetOf(centre, frame) > length()) return {false, false};
  const auto isCut = [&](double coordinate, int side, double along) {
    const double extent = diameter() * std::sqrt(std::cosh(size) + (size > 0 ? along / size : 0) * std::sinh(size));
    return lesser(coordinate, side - 1 - coordinate) + 0.5 <= 0.48 * extent;
  };
  return {isCut(centre.x, frame.width, stretch.x), isCut(centre.y, frame.height, -stretch.x)};
}

bool Detection::isCutInDepth(Size frame) const {
  return depthInsetOf(centre, frame) < 0.45 * diameter();
}

int Detections::indexOf(u32 label) const {
  if (pieces.contains(label)) label = pieces.at(label);
  const auto found = std::ranges::lower_bound(cells, label, {}, &Detection::label);
  return found != cells.end() && found->label == label ? static_cast<int>(found - cells.begin()) : -1;
}

DetectionIndex::DetectionIndex(const std::vector<Detection>& cells, Size frame)
    : spots_(cells),
      side_(std::ceil(std::sqrt(static_cast<double>(frame.slice().pixels()) / static_cast<double>(cells.size() + 1)))),
      grid_{divideUp(frame.width, static_cast<int>(side_)), divideUp(frame.height, static_cast<int>(side_))},
      first_(grid_.pixels(), -1),
      next_(cells.size()) {
  for (int index = 0; const Detection& cell : cells) {
    next_[index] = std::exchange(
        first_[cellOf(cell.centre.y, grid_.height) * grid_.width + cellOf(cell.centre.x, grid_.width)], index);
    ++index;
  }
}

std::vector<int> DetectionIndex::within(Point centre, double radius) const {
  std::vector<int> found;
  found.reserve(16);
  for (int y = cellOf(centre.y - radius, grid_.height); y <= cellOf(centre.y + radius, grid_.height); ++y)
    for (int x = cellOf(centre.x - radius, grid_.width); x <= cellOf(centre.x + radius, grid_.width); ++x)
      for (int index = first_[y * grid_.width + x]; index >= 0; index = next_[index])
        if (const Point way = spots_[index].centre - centre; way.dot(way) <= radius * radius) found.push_back(index);
  return found;
}

std::vector<int> DetectionIndex::nearest(Point centre, std::size_t count, double radius) const {
  std::vector<int> found;
  for (double near = side_ * std::sqrt(count / 2.0), before = 0; found.size() < count && before < radius; near *= 2)
    found = within(centre, before = lesser(near, radius));
  std::vector<std::pair<double, int>> byDistance(found.size());
  std::ranges::transform(found, byDistance.begin(), [&](int index) {
    const Point way = spots_[index].centre - centre;
    return std::pair(way.dot(way), index);
  });
  std::ranges::sort(byDistance);
  found.resize(lesser(count, found.size()));
  std::ranges::copy_n(std::views::values(byDistance).begin(), std::ssize(found), found.begin());
  return found;
}

int DetectionIndex::nearest(Point centre) const {
  std::vector<int> found;
  for (int rings = 1; found.empty() && !spots_.empty(); rings *= 2) found = within(centre, rings * side_);
  return found.empty()
             ? -1
             : std::ranges::min(found, {}, [&](int index) { return (spots_[index].centre - centre).length(); });
}

}  // namespace cellreel
