#include "core/methods/measuring/scratch.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/base/disk.hpp"

namespace cellreel {
namespace {

/// Places under a mask, on a grid of this step.
std::vector<Point> placesUnder(const Frame& mask, Size size, int step) {
  std::vector<Point> places;
  for (int y = step / 2; y < size.height; y += step)
    for (int x = step / 2; x < size.width; x += step)
      if (!mask || mask.view<u8>()(x, y) != 0) places.push_back({1.0 * x, 1.0 * y});
  return places;
}

/// For a typical place in the wound, the share of the line through it that is wound too.
double straightnessOf(const std::vector<Point>& wound, const std::vector<Point>& field, Point across, double reach,
                      double spacing) {
  const auto countByLine = [&](const std::vector<Point>& places) {
    std::vector<double> counts(static_cast<std::size_t>(2 * reach / spacing) + 2);
    for (const Point place : places) ++counts[static_cast<std::size_t>((place.dot(across) + reach) / spacing)];
    return counts;
  };
  const std::vector<double> open = countByLine(wound);
  const std::vector<double> all = countByLine(field);
  double sum = 0;
  for (std::size_t line = 0; line < all.size(); ++line) sum += open[line] * open[line] / greater(all[line], 1.0);
  return sum / static_cast<double>(wound.size());
}

/// That of an even bar with the same second moment.
double extentOf(const std::vector<Point>& places, Point middle, Point direction) {
  double squares = 0;
  for (const Point place : places) squares += std::pow((place - middle).dot(direction), 2);
  return std::sqrt(12 * squares / static_cast<double>(places.size()));
}

}  // namespace

Scratch::Scratch(const Frame& wound, const Frame& field) {
  constexpr int gridSide = 160;
  const Size size = wound.size();
  const int step = divideUp(greater(size.width, size.height), gridSide);
  const std::vector<Point> open = placesUnder(wound, size, step);
  const std::vector<Point> all = placesUnder(field, size, step);
  round_ = open.empty();
  if (round_) return;

  const double reach = std::hypot(size.width, size.height);
  double straightness = 0;
  for (int degrees = 0; degrees < 180; degrees += 2) {
    const Point across{std::cos(degrees * std::numbers::pi / 180), std::sin(degrees * std::numbers::pi / 180)};
    if (const double own = straightnessOf(open, all, across, reach, 2 * step); own > straightness)
      std::tie(straightness, across_) = std::pair(own, across);
  }
  const Point middle = std::accumulate(open.begin(), open.end(), Point()) * (1.0 / static_cast<double>(open.size()));
  length_ = extentOf(open, middle, {-across_.y, across_.x});
  const double width = extentOf(open, middle, across_);
  const bool reachesAcross = length_ > 0.85 * extentOf(all, middle, {-across_.y, across_.x});
  if (straightness < 0.8 && !reachesAcross) {
    round_ = length_ < 1.5 * width;
    return;
  }

  areaByDistance_.resize(static_cast<std::size_t>(reach) + 2);
  for (int y = 0; y < size.height; ++y)
    for (int x = 0; x < size.width; ++x) {
      if (field && field.view<u8>()(x, y) == 0) continue;
      ++areaByDistance_[static_cast<std::size_t>(std::abs((Point{1.0 * x, 1.0 * y} - middle).dot(across_)) + 1.001)];
    }
  std::partial_sum(areaByDistance_.begin(), areaByDistance_.end(), areaByDistance_.begin());
}

double Scratch::stretchBy(double aspect) const {
  if (aspect == 1) return 1;
  return round_ ? std::sqrt(aspect) : aspect / std::hypot(across_.y, aspect * across_.x);
}

double Scratch::widthFor(double area) const {
  if (area == 0) return 0;
  if (round_) return diameterOfDisk(area);
  if (!crossesTheField()) return area / length_;
  const auto outer = std::ranges::lower_bound(areaByDistance_, lesser(area, areaByDistance_.back()));
  return 2 * (static_cast<double>(outer - areaByDistance_.begin()) - (*outer - area) / (*outer - outer[-1]));
}

}  // namespace cellreel
