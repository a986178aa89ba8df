#include "core/methods/tracking/motion_model.hpp"

#include <map>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

using Ways = std::vector<std::optional<Point>>;

/// For each cell of `own` that has a mutual nearest in `other`, the way to it.
Ways waysToNearest(const Detections& own, const Detections& other, Size frame) {
  const DetectionIndex ownIndex(own.cells, frame);
  const DetectionIndex otherIndex(other.cells, frame);
  Ways ways(own.cells.size());
  for (int cell = 0; cell < std::ssize(own.cells); ++cell)
    if (const int nearest = otherIndex.nearest(own.cells[cell].centre);
        nearest >= 0 && ownIndex.nearest(other.cells[nearest].centre) == cell)
      ways[cell] = other.cells[nearest].centre - own.cells[cell].centre;
  return ways;
}

}  // namespace

MotionModel learnMotion(const MovieDetections& movie, Size frame) {
  constexpr int mostSamples = 30;
  std::vector<const Detections*> filled;
  for (const auto& found : movie)
    if (found && !found->cells.empty()) filled.push_back(found.get());

  const auto count = static_cast<int>(filled.size());
  const int stride = count / mostSamples + 1;
  std::vector<Ways> backs(divideUp(count, stride));
  std::vector<Ways> onwards(backs.size());
  parallelFor(static_cast<int>(backs.size()), [&](int sample) {
    const int time = sample * stride;
    if (time > 0) backs[sample] = waysToNearest(*filled[time], *filled[time - 1], frame);
    if (time + 1 < count) onwards[sample] = waysToNearest(*filled[time], *filled[time + 1], frame);
  });

  std::vector<double> diameters;
  std::vector<double> steps;
  std::vector<std::pair<Point, Point>> stepPairs;
  for (std::size_t sample = 0; sample < backs.size(); ++sample) {
    for (const Detection& cell : filled[sample * stride]->cells) diameters.push_back(cell.diameter());
    for (std::size_t cell = 0; cell < onwards[sample].size(); ++cell) {
      const std::optional<Point>& onward = onwards[sample][cell];
      if (onward) steps.push_back(onward->length());
      if (onward && !backs[sample].empty() && backs[sample][cell])
        stepPairs.emplace_back(*backs[sample][cell] * -1, *onward);
    }
  }

  MotionModel model;
  model.diameter = greater(1.0, median(diameters));
  // Outlines jitter, however still the cells are.
  model.step = greater(median(steps), 0.1 * model.diameter);
  model.surprise = model.step;
  if (stepPairs.empty()) return model;
  std::vector<double> repeated;
  repeated.reserve(stepPairs.size());
  for (const auto& [before, after] : stepPairs)
    repeated.push_back(before.dot(after) / greater(before.dot(before), 1e-6));
  model.persistence = clamped(median(repeated), 0.0, 1.0);
  std::vector<double> misses;
  misses.reserve(stepPairs.size());
  for (const auto& [before, after] : stepPairs) misses.push_back((after - before * model.persistence).length());
  model.surprise = greater(median(misses), 0.06 * model.diameter);
  return model;
}

}  // namespace cellreel
