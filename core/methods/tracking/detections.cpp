#include "core/methods/tracking/detections.hpp"

#include <algorithm>

namespace cellreel {

int Detections::indexOf(u32 label) const {
  if (pieces.contains(label)) label = pieces.at(label);
  const auto found = std::ranges::lower_bound(cells, label, {}, &Detection::label);
  return found != cells.end() && found->label == label ? static_cast<int>(found - cells.begin()) : -1;
}

DetectionIndex::DetectionIndex(const std::vector<Detection>& cells, Size frame)
    : spots_(cells),
      side_(std::ceil(std::sqrt(static_cast<double>(frame.pixels()) / static_cast<double>(cells.size() + 1)))),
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
  for (int y = cellOf(centre.y - radius, grid_.height); y <= cellOf(centre.y + radius, grid_.height); ++y)
    for (int x = cellOf(centre.x - radius, grid_.width); x <= cellOf(centre.x + radius, grid_.width); ++x)
      for (int index = first_[y * grid_.width + x]; index >= 0; index = next_[index])
        if ((spots_[index].centre - centre).length() <= radius) found.push_back(index);
  return found;
}

std::vector<int> DetectionIndex::nearestWithin(Point centre, double radius) const {
  constexpr std::size_t enough = 24;
  for (int rings = 4; rings * side_ < radius; rings *= 2)
    if (std::vector<int> found = within(centre, rings * side_); found.size() >= enough) return found;
  return within(centre, radius);
}

int DetectionIndex::nearest(Point centre) const {
  std::vector<int> found;
  for (int rings = 1; found.empty() && !spots_.empty(); rings *= 2) found = within(centre, rings * side_);
  return found.empty()
             ? -1
             : std::ranges::min(found, {}, [&](int index) { return (spots_[index].centre - centre).length(); });
}

}  // namespace cellreel
