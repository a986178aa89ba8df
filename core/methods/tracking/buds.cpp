#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {
namespace {

struct Bud {
  Visit visit;
  Visit mother{};
  double doubt = 0;
};

/// Her mother is the larger cell that a new one touches most closely in its first frames, if there is any. `busy` are
/// the cells that still have a small bud, and seldom start another.
Bud budAt(const LinkGraph& graph, Visit visit, const DetectionIndex& index, const std::set<Visit>& busy) {
  constexpr int framesCompared = 4;
  constexpr double widestGap = 0.25;
  Bud bud{visit};
  double best = 0;
  double all = 0;
  for (const int cell : index.within(graph.cell(visit).centre, 2 * graph.settings.motion.diameter)) {
    const Visit other{visit.frame, cell};
    if (!graph.previous(other) || graph.cell(other).area < 2 * graph.cell(visit).area) continue;
    double gap = 0;
    for (int step = 0; step < framesCompared; ++step) {
      const Detection& small = graph.cell(graph.onward(visit, step));
      const Detection& large = graph.cell(graph.onward(other, step));
      gap += ((small.centre - large.centre).length() - (small.diameter() + large.length()) / 2) / large.diameter();
    }
    if (gap / framesCompared >= widestGap) continue;
    const double odds = std::exp(-15 * gap / framesCompared) * (busy.contains(other) ? 0.1 : 1);
    all += odds;
    if (odds > best) std::tie(best, bud.mother) = std::pair(odds, other);
  }
  bud.doubt = all > 0 ? 1 - 0.95 * best / all : 0;
  return bud;
}

}  // namespace

void adoptBuds(LinkGraph& graph) {
  constexpr int framesOfGrowth = 6;
  std::vector<Bud> buds;
  std::set<Visit> busy;
  int newcomers = 0;
  const auto starts = graph.visitsWhere([&](Visit visit) { return !graph.linkTo(visit).before; });
  for (int frame = graph.firstFrame + 1; frame <= graph.lastFrame; ++frame) {
    std::optional<DetectionIndex> index;
    for (const Visit visit : starts[frame]) {
      const Visit later = graph.onward(visit, framesOfGrowth);
      const bool lasts = later != graph.onward(visit, 2) || later.frame == graph.lastFrame;
      if (!lasts || graph.isCut(visit)) continue;
      ++newcomers;
      const bool grows = graph.cell(later).area > (1 + 0.05 * (later.frame - frame)) * graph.cell(visit).area;
      if (!grows && later.frame > frame) continue;
      if (!index) index.emplace(graph.movie[frame]->cells, graph.settings.frame);
      const Bud bud = budAt(graph, visit, *index, busy);
      if (!bud.mother) continue;
      buds.push_back(bud);
      for (Visit mother = bud.mother, own = visit;
           mother && own && 3 * graph.cell(own).area < 2 * graph.cell(mother).area;
           mother = graph.next(mother), own = graph.next(own))
        busy.insert(mother);
    }
  }
  // Now and then, a fleck or a neighbour's tip grows beside any cell.
  if (buds.size() < 2 || 2 * std::ssize(buds) <= newcomers) return;
  for (const auto& [visit, mother, doubt] : buds) graph.link(graph.linkTo(mother).before, visit, doubt);
}

}  // namespace cellreel
