#include <algorithm>
#include <ranges>

#include "core/methods/tracking/link_graph.hpp"

namespace cellreel {
namespace {

constexpr double doubtOfARepair = 0.5;
/// A daughter is seen in this many frames after her first.
constexpr int stepsOfALife = 2;

bool persists(const LinkGraph& graph, Visit daughter) {
  const Visit last = graph.onward(daughter, stepsOfALife);
  return last != graph.onward(daughter, stepsOfALife - 1) || last.frame == graph.lastFrame ||
         !graph.after(last).empty();
}

/// The halves of one cut cell lie closer together than two round cells can.
bool lieApart(const LinkGraph& graph, Visit a, Visit b) {
  return (graph.place(a) - graph.place(b)).length() > 0.4 * (graph.cell(a).diameter() + graph.cell(b).diameter());
}

/// Her last visit before her outline took in about another cell; or her very last, if it did not lately.
Visit beforeSwelling(const LinkGraph& graph, Visit mother) {
  for (int steps = 1; steps <= 3; ++steps)
    if (const Visit earlier = graph.back(mother, steps); graph.cell(mother).area > 1.5 * graph.cell(earlier).area)
      return earlier;
  return mother;
}

/// The mother just goes on as `own`, and `other` has come from outside the field or from a neighbour's outline.
bool onlyMeets(const LinkGraph& graph, Visit mother, Visit own, Visit other) {
  const Visit alone = beforeSwelling(graph, mother);
  if (alone == mother && !graph.atTheBorder(other) && graph.linkTo(mother).before) return false;
  const Point expected = graph.place(alone) + graph.stepTo(alone) * (own.frame - alone.frame);
  const double area = greater(graph.cell(own).area, graph.cell(graph.onward(own, 1)).area);
  return area > 0.8 * graph.cell(alone).area &&
         (graph.place(own) - expected).length() < 0.45 * (graph.place(other) - expected).length();
}

bool isPlausible(const LinkGraph& graph, Visit mother, Visit a, Visit b) {
  if (graph.cell(a).drawn && graph.cell(b).drawn) return true;
  if (a.frame == graph.lastFrame && !lieApart(graph, a, b)) return false;

  if (onlyMeets(graph, mother, a, b) || onlyMeets(graph, mother, b, a)) return false;

  // What is seen only once may be two cells in one outline.
  constexpr std::size_t fewestForAUsualSize = 10;
  const bool outsize = graph.movie[mother.frame]->cells.size() >= fewestForAUsualSize &&
                       graph.cell(mother).diameter() > 1.3 * graph.settings.motion.diameter;
  if (!graph.linkTo(mother).before && (mother.frame > graph.firstFrame || outsize)) return false;

  // An outline may be wrong in one frame, so the likest of the first few count.
  double sisters = HUGE_VAL;
  for (int step = 0; step <= stepsOfALife; ++step)
    sisters = lesser(sisters, ratioOf(graph.cell(graph.onward(a, step)).area, graph.cell(graph.onward(b, step)).area));
  return sisters < 2;
}

/// The end of a track that went on inside the mother's outline, which grew by it; nothing if there is none.
Visit hiddenIn(const LinkGraph& graph, Visit mother) {
  constexpr int mostFrames = 30;
  for (Visit host = mother; host && mother.frame - host.frame < mostFrames; host = graph.previous(host))
    for (const Visit guest : graph.overlaps.mergingInto(host)) {
      if (!graph.after(guest).empty() || !graph.previous(guest)) continue;
      const double alone = graph.previous(host) ? graph.cell(graph.previous(host)).area : 0;
      const double added = graph.cell(guest).area;
      if (added > 0.25 * alone && graph.cell(host).area > alone + added / 2) return guest;
    }
  return {};
}

/// Of two cells that shared an outline, the guest is the one that leaves on the side that it came from.
Visit leavingOnItsSide(const LinkGraph& graph, Visit mother, Visit guest, Visit a, Visit b) {
  Visit host = mother;
  while (host.frame > guest.frame && graph.previous(host)) host = graph.previous(host);
  return (graph.place(a) - graph.place(b)).dot(graph.place(guest) - graph.place(host)) > 0 ? a : b;
}

/// What seemed a daughter goes on from another track's end.
void resume(LinkGraph& graph, Visit end, Visit daughter) {
  graph.unlink(daughter);
  if (graph.settings.gap > 0) graph.link(end, daughter, doubtOfARepair);
}

/// A track that has just ended nearby, and explains one of the daughters better; nothing if there is none.
std::pair<Visit, Visit> rivalLinkOf(const LinkGraph& graph, Visit mother, const std::vector<std::vector<Visit>>& ends) {
  const bool swollen = beforeSwelling(graph, mother) != mother;
  const std::array daughters{graph.after(mother).front(), graph.after(mother).back()};
  const std::array places{graph.place(graph.onward(daughters[0], 1)), graph.place(graph.onward(daughters[1], 1))};
  std::pair<Visit, Visit> link;
  double nearest = 1.5 * graph.settings.motion.diameter;
  for (int frame = greater(0, mother.frame - graph.settings.gap - 1); frame <= mother.frame; ++frame)
    for (const Visit end : ends[frame]) {
      const auto isFar = [&, own = graph.place(end)](Point place) {
        return (place - own).dot(place - own) > 2 * nearest * nearest;
      };
      if (std::ranges::all_of(places, isFar) || !graph.after(end).empty()) continue;
      for (const Visit daughter : daughters) {
        const Visit settled = graph.onward(daughter, 1);
        const double distance = (graph.place(settled) - graph.place(end)).length();
        const bool better = swollen || (distance < (graph.place(settled) - graph.place(mother)).length() &&
                                        ratioOf(graph.cell(graph.back(end, 1)).area, graph.cell(settled).area) < 1.5 &&
                                        graph.back(end, 2) != graph.back(end, 1));
        if (better && distance < nearest) std::tie(nearest, link) = std::pair(distance, std::pair(end, daughter));
      }
    }
  return link;
}

/// The mother's track goes on in the one that lasts, or that is more like her.
void undoDivision(LinkGraph& graph, Visit mother, Visit a, Visit b) {
  const auto unlikeness = [&](Visit visit) {
    const double distance = (graph.place(visit) - graph.place(mother)).length() / graph.cell(mother).diameter();
    return std::pair(!persists(graph, visit),
                     distance + std::log(ratioOf(graph.cell(visit).area, graph.cell(mother).area)));
  };
  const auto [kept, other] = unlikeness(a) < unlikeness(b) ? std::pair(a, b) : std::pair(b, a);
  graph.unlink(other);
  graph.unlink(kept);
  graph.link(mother, kept, doubtOfARepair);
}

/// The earliest first.
std::vector<Visit> mothersIn(const LinkGraph& graph) {
  const auto byFrame = graph.visitsWhere([&](Visit visit) { return graph.after(visit).size() == 2; });
  const auto all = std::views::join(byFrame);
  return {all.begin(), all.end()};
}

}  // namespace

void undoFleetingDivisions(LinkGraph& graph, int shortestCycle) {
  // A daughter's life is cut short by a false division of her own, so fleeting ones go first, from the end.
  for (const std::vector<Visit> mothers = mothersIn(graph); const Visit mother : std::views::reverse(mothers)) {
    const auto [a, b] = std::pair(graph.after(mother).front(), graph.after(mother).back());
    const auto fades = [&](Visit visit) {
      const Visit later = graph.overlaps.later(visit);
      const bool corrected = graph.cell(visit).drawn || (later && graph.cell(later).drawn);
      return !persists(graph, visit) && !corrected;
    };
    if (fades(a) || fades(b)) undoDivision(graph, mother, a, b);
  }
  for (const Visit mother : mothersIn(graph)) {
    const auto [a, b] = std::pair(graph.after(mother).front(), graph.after(mother).back());
    const Visit birth = graph.back(mother, shortestCycle);
    const bool isEarly = graph.linkTo(birth).daughter && a.frame - birth.frame < shortestCycle;
    if (isEarly && !(graph.cell(a).drawn && graph.cell(b).drawn)) undoDivision(graph, mother, a, b);
  }
}

void reviewDivisions(LinkGraph& graph) {
  const auto ends = graph.visitsWhere([&](Visit visit) { return graph.after(visit).empty(); });
  for (const Visit mother : mothersIn(graph)) {
    const auto [a, b] = std::pair(graph.after(mother).front(), graph.after(mother).back());
    const auto [end, heir] = rivalLinkOf(graph, mother, ends);
    if (const Visit guest = hiddenIn(graph, mother))
      resume(graph, guest, leavingOnItsSide(graph, mother, guest, a, b));
    else if (end)
      resume(graph, end, heir);
    else if (!isPlausible(graph, mother, a, b))
      undoDivision(graph, mother, a, b);
  }
}

void adoptThirdDaughters(LinkGraph& graph) {
  const auto starts = graph.visitsWhere([&](Visit visit) { return !graph.linkTo(visit).before; });
  for (const Visit mother : mothersIn(graph)) {
    const auto [a, b] = std::pair(graph.after(mother).front(), graph.after(mother).back());
    const auto distanceOf = [&](Visit visit) { return (graph.place(visit) - graph.place(mother)).length(); };
    const double reach = 1.3 * std::max({distanceOf(a), distanceOf(b), 0.6 * graph.cell(mother).diameter()});
    const double area = (graph.cell(a).area + graph.cell(b).area) / 2.0;
    for (const Visit third : starts[a.frame])
      if (!graph.linkTo(third).before && distanceOf(third) < reach && ratioOf(graph.cell(third).area, area) < 2 &&
          persists(graph, third) && !graph.atTheBorder(third)) {
        graph.link(mother, third, doubtOfARepair);
        break;
      }
  }
}

}  // namespace cellreel
