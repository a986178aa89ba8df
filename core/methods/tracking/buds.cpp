#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {
namespace {

/// The larger cell that a new one touches most closely in its first frames; nothing if there is none.
Visit cellBehind(const LinkGraph& graph, Visit bud, const DetectionIndex& index) {
  constexpr int framesCompared = 4;
  Visit nearest;
  double leastGap = 0.25;
  for (const int cell : index.within(graph.cell(bud).centre, 2 * graph.settings.motion.diameter)) {
    const Visit other{bud.frame, cell};
    if (!graph.previous(other) || graph.cell(other).area < 2 * graph.cell(bud).area) continue;
    double gap = 0;
    for (int step = 0; step < framesCompared; ++step) {
      const Detection& small = graph.cell(graph.onward(bud, step));
      const Detection& large = graph.cell(graph.onward(other, step));
      gap += ((small.centre - large.centre).length() - (small.diameter() + large.length()) / 2) / large.diameter();
    }
    if (gap / framesCompared < leastGap) std::tie(leastGap, nearest) = std::pair(gap / framesCompared, other);
  }
  return nearest;
}

}  // namespace

void adoptBuds(LinkGraph& graph) {
  constexpr int framesOfGrowth = 6;
  const auto isCut = [&](Visit visit) {
    const auto [x, y] = graph.cell(visit).centre;
    const Size size = graph.settings.frame;
    return std::min({x, y, size.width - 1 - x, size.height - 1 - y}) < graph.cell(visit).diameter();
  };
  std::vector<std::pair<Visit, Visit>> mothersAndBuds;
  int newcomers = 0;
  for (int frame = graph.firstFrame + 1; frame <= graph.lastFrame; ++frame) {
    std::optional<DetectionIndex> index;
    for (const Visit visit : graph.visitsIn(frame)) {
      const Visit later = graph.onward(visit, framesOfGrowth);
      const bool lasts = later != graph.onward(visit, 2) || later.frame == graph.lastFrame;
      if (graph.linkTo(visit).before || !lasts || isCut(visit)) continue;
      ++newcomers;
      const bool grows = graph.cell(later).area > (1 + 0.05 * (later.frame - frame)) * graph.cell(visit).area;
      if (!grows && later.frame > frame) continue;
      if (!index) index.emplace(graph.movie[frame]->cells, graph.settings.frame);
      if (const Visit mother = cellBehind(graph, visit, *index)) mothersAndBuds.emplace_back(mother, visit);
    }
  }
  // Now and then, a fleck or a neighbour's tip grows beside any cell.
  if (mothersAndBuds.size() < 2 || 2 * std::ssize(mothersAndBuds) <= newcomers) return;
  constexpr double doubtOfABud = 0.1;
  for (const auto& [mother, bud] : mothersAndBuds) graph.link(graph.linkTo(mother).before, bud, doubtOfABud);
}

}  // namespace cellreel
