#include "core/results/report/spreads.hpp"

#include "core/base/statistics.hpp"
#include "core/methods/statistics/comparison.hpp"

namespace cellreel {
namespace {

constexpr std::size_t fewestForASpread = 3;
constexpr double halfWidthOfASpread = 0.38;

}  // namespace

std::vector<Figure::Series> boxOf(std::vector<double> values, double x, FigureColour colour) {
  if (values.size() < fewestForASpread) return {};
  const auto [low, middle, high] = std::array{quantile(values, 0.25), median(values), quantile(values, 0.75)};
  std::erase_if(values, [reach = 1.5 * (high - low), from = low, to = high](double value) {
    return value < from - reach || value > to + reach;
  });
  const auto [left, right] = std::pair(x - halfWidthOfASpread, x + halfWidthOfASpread);
  const auto through = [&](const std::vector<Point>& corners) {
    Figure::Series shape{Figure::Style::Area, colour};
    for (const Point corner : corners) shape.marks.push_back({corner});
    return shape;
  };
  return {through({{left, low}, {right, low}, {right, high}, {left, high}}), through({{left, middle}, {right, middle}}),
          through({{x, high}, {x, std::ranges::max(values)}}), through({{x, low}, {x, std::ranges::min(values)}})};
}

std::vector<Figure::Series> violinOf(const std::vector<double>& values, double x, FigureColour colour) {
  constexpr int steps = 60;
  const double bandwidth = Estimate(values).sd * std::pow(values.size(), -0.2);
  if (values.size() < fewestForASpread || !std::isnormal(bandwidth)) return {};
  const auto [least, most] = std::ranges::minmax(values);
  std::vector<Point> densities;
  for (int step = 0; step <= steps; ++step) {
    Point& own = densities.emplace_back(Point{0, std::lerp(least, most, 1.0 * step / steps)});
    for (const double value : values) own.x += std::exp(-std::pow((value - own.y) / bandwidth, 2) / 2);
  }
  const double scale = halfWidthOfASpread / std::ranges::max(densities, {}, &Point::x).x;
  Figure::Series outline{Figure::Style::Area, colour};
  for (const Point own : densities) {
    outline.marks.push_back({{x + scale * own.x, own.y}});
    outline.marks.insert(outline.marks.begin(), Figure::Mark{{x - scale * own.x, own.y}});
  }
  return {outline};
}

}  // namespace cellreel
