#include "core/methods/tracking/detections.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <numeric>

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
    : side_(std::ceil(std::sqrt(static_cast<double>(frame.slice().pixels()) / static_cast<double>(cells.size() + 1)))),
      grid_{divideUp(frame.width, static_cast<int>(side_)), divideUp(frame.height, static_cast<int>(side_))},
      starts_(grid_.pixels() + 1),
      entries_(cells.size()) {
  const auto squareOf = [&](Point at) { return cellOf(at.y, grid_.height) * grid_.width + cellOf(at.x, grid_.width); };
  for (const Detection& cell : cells) ++starts_[squareOf(cell.centre)];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (int index = 0; const Detection& cell : cells)
    entries_[--starts_[squareOf(cell.centre)]] = {cell.centre, index++};
}

template <class See>
void DetectionIndex::visitWithin(Point centre, double radius, const See& visit) const {
  const int left = cellOf(centre.x - radius, grid_.width);
  const int right = cellOf(centre.x + radius, grid_.width);
  for (int y = cellOf(centre.y - radius, grid_.height), last = cellOf(centre.y + radius, grid_.height); y <= last; ++y)
    for (int entry = starts_[y * grid_.width + left]; entry < starts_[y * grid_.width + right + 1]; ++entry)
      if (const Point way = entries_[entry].centre - centre; way.dot(way) <= radius * radius)
        visit(entries_[entry].index, way.dot(way));
}

std::vector<int> DetectionIndex::within(Point centre, double radius) const {
  std::vector<int> found;
  found.reserve(16);
  visitWithin(centre, radius, [&](int index, double /*squared*/) { found.push_back(index); });
  return found;
}

std::vector<int> DetectionIndex::nearest(Point centre, std::size_t count, double radius) const {
  boost::container::small_vector<std::pair<double, int>, 64> byDistance;
  for (double near = side_ * std::sqrt(count / 2.0), before = 0; byDistance.size() < count && before < radius;
       near *= 2) {
    byDistance.clear();
    visitWithin(centre, before = lesser(near, radius),
                [&](int index, double squared) { byDistance.emplace_back(squared, index); });
  }
  std::sort(byDistance.data(), byDistance.data() + byDistance.size());
  std::vector<int> found(lesser(count, byDistance.size()));
  for (std::size_t place = 0; place < found.size(); ++place) found[place] = byDistance[place].second;
  return found;
}

int DetectionIndex::nearest(Point centre) const {
  int found = -1;
  double least = HUGE_VAL;
  for (int rings = 1; found < 0 && !entries_.empty(); rings *= 2)
    visitWithin(centre, rings * side_, [&](int index, double squared) {
      if (std::sqrt(squared) < least) std::tie(least, found) = std::pair(std::sqrt(squared), index);
    });
  return found;
}

}  // namespace cellreel
