#include "core/methods/learning/outliner.hpp"

#include <numbers>

#include "core/base/disk.hpp"
#include "core/compute/blur.hpp"
#include "core/methods/learning/diameter.hpp"
#include "core/methods/markup/cell_edits.hpp"

namespace cellreel {
namespace {

/// A cell that the network sees under the stroke.
struct Candidate {
  double merit = 0;
  std::vector<Point> corners;
};

Candidate askNetwork(Worker& worker, const Frame& weights, const CellPicture& picture, const std::vector<Point>& stroke,
                     Point centre, double diameter) {
  constexpr double generous = 0.85;
  const op::Box box = boxAround(centre, 8 * diameter, picture.cells.size());
  const Point origin{1.0 * box.left, 1.0 * box.top};
  const FoundCells found = findCells(worker, weights, partOf(worker, picture, box), {diameter, generous});
  const Frame labels = worker.download(found.labels);

  std::map<u32, double> shares;
  for (const Point point : stroke)
    if (const auto pixel = pixelAt(point - origin, box.size))
      shares[labels.view<u32>()(pixel->first, pixel->second)] += 1.0 / static_cast<double>(stroke.size());
  constexpr double leastShare = 0.75;
  for (const auto& [label, share] : shares) {
    if (label == 0 || share < leastShare) continue;
    const FoundCell& cell = found.cells[label - 1];
    const double misfit = std::abs(std::log(diameterOfDisk(cell.area) / diameter));
    Candidate candidate{cell.confidence - 0.25 * greater(0.0, misfit - 0.4), cornersOf(labels, label)};
    for (Point& corner : candidate.corners) corner = corner + origin;
    return candidate;
  }
  return {};
}

constexpr int rayCount = 48;
constexpr int raySteps = 44;
/// One value for each step along each ray from a centre.
using Rays = std::array<std::array<double, raySteps>, rayCount>;

struct Loop {
  double strength = -HUGE_VAL;
  std::array<int, rayCount> steps{};
};

/// The smooth loop with the greatest sum. It goes round twice, and keeps the turn in the middle, whose ends then meet.
Loop strongestLoop(const Rays& edges) {
  constexpr int sharpestBend = 2;
  std::array<double, raySteps> sums{};
  std::array<std::array<int, raySteps>, 2 * rayCount> cameFrom{};
  for (int turn = 0; turn < 2 * rayCount; ++turn) {
    const std::array<double, raySteps> before = sums;
    for (int step = 0; step < raySteps; ++step) {
      const auto worth = [&](int from) { return before.at(from) - 0.15 * (from - step) * (from - step); };
      int& best = cameFrom.at(turn).at(step) = step;
      for (int from = greater(0, step - sharpestBend); from <= lesser(raySteps - 1, step + sharpestBend); ++from)
        if (worth(from) > worth(best)) best = from;
      sums.at(step) = worth(best) + edges.at(turn % rayCount).at(step);
    }
  }
  Loop loop{std::ranges::max(sums)};
  auto step = static_cast<int>(std::ranges::max_element(sums) - sums.begin());
  for (int turn = 2 * rayCount - 1; turn >= rayCount / 2; --turn) {
    loop.steps.at(turn % rayCount) = step;
    step = cameFrom.at(turn).at(step);
  }
  return loop;
}

Point directionOf(int ray) {
  const double angle = 2 * std::numbers::pi * ray / rayCount;
  return {std::cos(angle), std::sin(angle)};
}

/// A cell may be brighter or darker than its surroundings, or have a bright or dark line around it.
std::vector<Rays> kindsOfEdge(const FloatView& smooth, Point centre, double stepLength) {
  std::vector<Rays> kinds(4);
  double squares = 0;
  for (int ray = 0; ray < rayCount; ++ray)
    for (int step = 0; step < raySteps; ++step) {
      const auto at = [&](int offset) -> double {
        const Point place = centre + directionOf(ray) * (stepLength * (step + offset));
        return op::interpolate(smooth, static_cast<float>(place.x), static_cast<float>(place.y));
      };
      const double fall = at(-2) - at(2);
      const double ridge = 0.7 * (at(0) - greater(at(-3), at(3))) + 0.3 * (at(0) - lesser(at(-3), at(3)));
      const double valley = 0.7 * (lesser(at(-3), at(3)) - at(0)) + 0.3 * (greater(at(-3), at(3)) - at(0));
      const std::array values{fall, -0.7 * fall, 1.6 * ridge, 1.6 * valley};
      for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind].at(ray).at(step) = values.at(kind);
      squares += fall * fall;
    }
  const double usual = std::sqrt(squares / (rayCount * raySteps)) + 1e-30;
  // One very strong edge must not pull the loop over to a neighbour.
  for (Rays& edges : kinds)
    for (auto& ray : edges)
      for (double& edge : ray) edge = 2 * std::tanh(edge / usual / 2);
  return kinds;
}

std::vector<Point> closedEdgeAround(const FloatView& smooth, Point centre, const std::vector<Point>& stroke,
                                    double diameter) {
  const double stepLength = 1.3 * diameter / raySteps;
  std::array<double, rayCount> nearest{};
  nearest.fill(0.15 * diameter);
  for (int ray = 0; ray < rayCount; ++ray)
    for (const Point point : stroke)
      if (const Point offset = point - centre; offset.dot(directionOf(ray)) > 0.99 * offset.length())
        nearest.at(ray) = greater(nearest.at(ray), offset.length());

  Loop best;
  for (Rays& edges : kindsOfEdge(smooth, centre, stepLength)) {
    for (int ray = 0; ray < rayCount; ++ray)
      for (int step = 0; step < raySteps; ++step) {
        const double radius = step * stepLength;
        edges.at(ray).at(step) -= radius < nearest.at(ray) ? 5 : 0.4 * std::abs(std::log(2 * radius / diameter));
      }
    if (const Loop loop = strongestLoop(edges); loop.strength > best.strength) best = loop;
  }
  std::vector<Point> corners(rayCount);
  for (int ray = 0; ray < rayCount; ++ray)
    corners[ray] = centre + directionOf(ray) * (best.steps.at(ray) * stepLength - 0.5);
  return corners;
}

Point meanOf(const std::vector<Point>& points) {
  Point sum;
  for (const Point point : points) sum = sum + point;
  return sum * (1 / static_cast<double>(points.size()));
}

}  // namespace

std::vector<Point> outlineCellAt(Worker& worker, const Frame& weights, const CellPicture& picture,
                                 const std::vector<Point>& stroke, double diameter) {
  const Point centre = stroke[stroke.size() / 2];
  diameter = greater(diameter, 0.6 * (stroke.back() - stroke.front()).length());
  Candidate best;
  for (const double factor : {1.0, 0.6, 1.7})
    if (Candidate candidate = askNetwork(worker, weights, picture, stroke, centre, factor * diameter);
        candidate.merit > best.merit)
      best = std::move(candidate);
  constexpr double leastMerit = 0.3;
  if (best.merit > leastMerit) return best.corners;

  const op::Box box = boxAround(centre, 4 * diameter, picture.cells.size());
  const Point origin{1.0 * box.left, 1.0 * box.top};
  const Frame smooth = worker.download(gaussianBlur(worker, partOf(worker, picture, box).cells, 0.06 * diameter));
  std::vector<Point> within(stroke.size());
  std::ranges::transform(stroke, within.begin(), [&](Point point) { return point - origin; });
  // A click is seldom in the middle, so the first outline serves only to find that.
  const Point middle = meanOf(closedEdgeAround(smooth.floats(), centre - origin, within, diameter));
  std::vector<Point> corners = closedEdgeAround(smooth.floats(), middle, within, diameter);
  for (Point& corner : corners) corner = {std::round(corner.x + origin.x), std::round(corner.y + origin.y)};
  return corners;
}

}  // namespace cellreel
