#include "core/methods/measuring/score.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/error.hpp"

namespace cellreel {

Matching Score::add(const Frame& found, const Frame& truth) {
  if (found.depth() != truth.depth())
    throw InputError(fmt::format("The result has {} slices, but the truth has {}.", found.depth(), truth.depth()));
  if (found.size().slice() != truth.size().slice())
    throw InputError(fmt::format("The result is {} × {} pixels, but the truth is {} × {}.", found.width(),
                                 found.height(), truth.width(), truth.height()));
  std::map<std::pair<float, float>, double> overlaps;
  for (int y = 0; y < found.size().rows(); ++y)
    for (int x = 0; x < found.width();) {
      const auto pairAt = [&](int column) { return std::pair(found.floats()(column, y), truth.floats()(column, y)); };
      const int first = x++;
      while (x < found.width() && pairAt(x) == pairAt(first)) ++x;
      for (const float label : {pairAt(first).first, pairAt(first).second})
        if (label < 0 || label != std::round(label))
          throw InputError(fmt::format("Labels are whole numbers from 0, and {} is none.", label));
      overlaps[pairAt(first)] += x - first;
    }
  std::map<float, double> foundAreas;
  std::map<float, double> trueAreas;
  for (const auto& [labels, pixels] : overlaps) {
    if (labels.first != 0) foundAreas[labels.first] += pixels;
    if (labels.second != 0) trueAreas[labels.second] += pixels;
  }
  Matching matching;
  for (const auto& [label, area] : foundAreas) matching.found.insert(static_cast<u32>(label));
  for (const auto& [label, area] : trueAreas) matching.foundByTrue[static_cast<u32>(label)] = 0;
  foundObjects += std::ssize(foundAreas);
  trueObjects += std::ssize(trueAreas);
  for (const auto& [labels, pixels] : overlaps) {
    if (labels.first == 0 || labels.second == 0) continue;
    const double iou = pixels / (foundAreas[labels.first] + trueAreas[labels.second] - pixels);
    if (iou > 0.5) ++matches;
    if (2 * pixels <= trueAreas[labels.second]) continue;
    coveredIou += iou;
    matching.foundByTrue[static_cast<u32>(labels.second)] = static_cast<u32>(labels.first);
  }
  return matching;
}

}  // namespace cellreel
