#include <algorithm>
#include <ranges>

#include "core/methods/tracking/assignment.hpp"
#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {
namespace {

/// From 0 for a perfect fit; 1 or more rules the link out.
using Misfit = std::function<double(Visit end, Visit start)>;

/// Links the tracks that start in a frame to those that ended up to `mostFrames` before it, and returns those starts.
std::vector<Visit> linkLooseEnds(LinkGraph& graph, int mostFrames, double reach, const Misfit& misfitOf) {
  std::vector<Visit> linked;
  const auto endsByFrame = graph.visitsWhere([&](Visit visit) { return graph.after(visit).empty(); });
  const auto startsByFrame = graph.visitsWhere([&](Visit visit) { return !graph.linkTo(visit).before; });
  std::vector<Visit> ends;
  for (int frame = 0; frame <= graph.lastFrame; ++frame) {
    std::erase_if(ends, [&](Visit end) { return end.frame < frame - mostFrames || !graph.after(end).empty(); });
    const std::vector<Visit>& starts = startsByFrame[frame];
    std::vector<Detection> places(ends.size());
    std::ranges::transform(ends, places.begin(), [&](Visit end) { return Detection{graph.place(end)}; });
    const DetectionIndex index(places, graph.settings.frame);
    std::vector<std::vector<Option>> options(starts.size());
    for (std::size_t row = 0; row < starts.size(); ++row)
      for (const int end : index.within(graph.place(starts[row]), reach))
        if (const double misfit = misfitOf(ends[end], starts[row]); misfit < 1)
          options[row].push_back({end, misfit - 1});
    const std::vector<int> chosen = assignOptimally(options, static_cast<int>(ends.size()));
    for (std::size_t row = 0; row < starts.size(); ++row) {
      if (chosen[row] < 0) continue;
      graph.link(ends[chosen[row]], starts[row], std::lerp(0.3, 0.7, misfitOf(ends[chosen[row]], starts[row])));
      linked.push_back(starts[row]);
    }
    std::ranges::copy(endsByFrame[frame], std::back_inserter(ends));
  }
  return linked;
}

}  // namespace

void closeGaps(LinkGraph& graph) {
  constexpr int timesLongerOutside = 3;
  const int gap = graph.settings.gap;
  const double reach = lesser(graph.settings.reach, graph.settings.motion.diameter);
  linkLooseEnds(graph, timesLongerOutside * gap + 1, reach, [&](Visit end, Visit start) {
    const double distance = (graph.place(start) - graph.place(end)).length() / reach;
    // What streams out does not come back.
    const double speed =
        greater(graph.stepTo(graph.back(end, 1)).length(), graph.stepTo(graph.onward(start, 2)).length());
    if (graph.atTheBorder(end) && speed > reach / 2) return 1.0;
    // The border cuts a cell to any size.
    if (graph.atTheBorder(end) && graph.atTheBorder(start)) return 2 * distance;
    if (start.frame - end.frame > gap + 1) return 1.0;
    // Flecks are not the same just because a cell could have gone that far.
    const double ownReach = lesser(reach, 1.5 * graph.cell(end).diameter() + graph.settings.motion.step);
    return distance * reach / ownReach + std::log2(ratioOf(graph.cell(end).area, graph.cell(start).area)) / 2;
  });
}

void linkFastCells(LinkGraph& graph) {
  constexpr double diametersReached = 6;
  constexpr double mostChangeOfArea = 1.35;
  const double reach = diametersReached * graph.settings.motion.diameter;
  // A gap between two cells that are otherwise alone may be where the ways of two fast cells cross.
  const auto crossings = graph.visitsWhere([&](Visit visit) {
    const Visit before = graph.previous(visit);
    return before && before.frame + 1 < visit.frame && graph.movie[visit.frame - 1] && !graph.linkTo(before).before &&
           graph.after(visit).empty();
  });
  for (const Visit visit : std::views::join(crossings)) graph.unlink(visit);
  const std::vector<Visit> linked = linkLooseEnds(graph, 1, reach, [&](Visit end, Visit start) {
    const double change = std::log(ratioOf(graph.cell(end).area, graph.cell(start).area)) / std::log(mostChangeOfArea);
    const double surprise = (graph.place(start) - graph.place(end) - graph.stepTo(end)).length() / reach;
    return change < 1 ? 0.3 * change + 0.6 * surprise : 1;
  });
  // One leap may be between any two cells. A fast cell makes several of about one length, and among flecks that come
  // and go, so does chance.
  const auto lone = graph.visitsWhere([&](Visit visit) {
    return !graph.linkTo(visit).before && graph.after(visit).empty() && !graph.atTheBorder(visit);
  });
  const auto flecks = static_cast<double>(std::ranges::distance(std::views::join(lone)));
  const auto enough = static_cast<int>(lesser(8.0, 3 + 4 * std::log2(1 + flecks / (graph.lastFrame + 1))));
  std::vector<Visit> leaps;
  for (const Visit visit : linked) {
    const double length = graph.stepTo(visit).length();
    const auto alike = [&](Visit other) { return ratioOf(graph.stepTo(other).length(), length) < 2; };
    int run = 1;
    for (Visit other = graph.previous(visit); run < enough && other && alike(other); other = graph.previous(other))
      ++run;
    for (Visit other = graph.next(visit); run < enough && other && alike(other); other = graph.next(other)) ++run;
    if (run < enough) leaps.push_back(visit);
  }
  for (const Visit visit : leaps) graph.unlink(visit);
}

}  // namespace cellreel
