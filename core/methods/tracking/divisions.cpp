#include <algorithm>

#include "core/methods/tracking/draft.hpp"
#include "core/methods/tracking/overlaps.hpp"

namespace cellreel {
namespace {

constexpr double doubtOfARepair = 0.5;
/// A daughter is seen in this many frames after her first.
constexpr int stepsOfALife = 2;

bool persists(const Draft& draft, Visit daughter) {
  const Visit last = draft.onward(daughter, stepsOfALife);
  return last != draft.onward(daughter, stepsOfALife - 1) || last.frame == draft.lastFrame ||
         !draft.after(last).empty();
}

/// The halves of one cut cell lie closer together than two round cells can.
bool lieApart(const Draft& draft, Visit a, Visit b) {
  return (draft.place(a) - draft.place(b)).length() > 0.4 * (draft.spot(a).diameter() + draft.spot(b).diameter());
}

/// Her last visit before her outline took in about another cell; or her very last, if it did not lately.
Visit beforeSwelling(const Draft& draft, Visit mother) {
  for (int steps = 1; steps <= 3; ++steps)
    if (const Visit earlier = draft.back(mother, steps); draft.spot(mother).area > 1.5 * draft.spot(earlier).area)
      return earlier;
  return mother;
}

/// The mother just goes on as `own`, and `other` has come from outside the field or from a neighbour's outline.
bool onlyMeets(const Draft& draft, Visit mother, Visit own, Visit other) {
  const Visit alone = beforeSwelling(draft, mother);
  if (alone == mother && !draft.atTheBorder(other) && draft.linkTo(mother).before) return false;
  const Point expected = draft.place(alone) + draft.stepTo(alone) * (own.frame - alone.frame);
  const double area = greater(draft.spot(own).area, draft.spot(draft.onward(own, 1)).area);
  return area > 0.8 * draft.spot(alone).area &&
         (draft.place(own) - expected).length() < 0.45 * (draft.place(other) - expected).length();
}

bool isPlausible(const Draft& draft, Visit mother, Visit a, Visit b) {
  if (draft.spot(a).drawn && draft.spot(b).drawn) return true;
  if (a.frame == draft.lastFrame && !lieApart(draft, a, b)) return false;

  if (onlyMeets(draft, mother, a, b) || onlyMeets(draft, mother, b, a)) return false;

  const Visit birth = draft.back(mother, greater(stepsOfALife, draft.settings.minCycle));
  if (draft.linkTo(birth).daughter && a.frame - birth.frame < draft.settings.minCycle) return false;
  // What is seen only once may be two cells in one outline.
  constexpr std::size_t fewestForAUsualSize = 10;
  const bool outsize = draft.movie[mother.frame]->spots.size() >= fewestForAUsualSize &&
                       draft.spot(mother).diameter() > 1.3 * draft.settings.motion.diameter;
  if (!draft.linkTo(mother).before && (mother.frame > draft.firstFrame || outsize)) return false;

  // An outline may be wrong in one frame, so the likest of the first few count.
  double sisters = HUGE_VAL;
  for (int step = 0; step <= stepsOfALife; ++step)
    sisters = lesser(sisters, ratioOf(draft.spot(draft.onward(a, step)).area, draft.spot(draft.onward(b, step)).area));
  return sisters < 2;
}

/// The end of a track that went on inside the mother's outline, which grew by it; nothing if there is none.
Visit hiddenIn(const Draft& draft, const OverlapGraph& graph, Visit mother) {
  constexpr int mostFrames = 30;
  for (Visit host = mother; host && mother.frame - host.frame < mostFrames; host = draft.previous(host))
    for (const Visit guest : graph.mergingInto(host)) {
      if (!draft.after(guest).empty() || !draft.previous(guest)) continue;
      const double alone = draft.previous(host) ? draft.spot(draft.previous(host)).area : 0;
      const double added = draft.spot(guest).area;
      if (added > 0.25 * alone && draft.spot(host).area > alone + added / 2) return guest;
    }
  return {};
}

/// Of two cells that shared an outline, the guest is the one that leaves on the side that it came from.
Visit leavingOnItsSide(const Draft& draft, Visit mother, Visit guest, Visit a, Visit b) {
  Visit host = mother;
  while (host.frame > guest.frame && draft.previous(host)) host = draft.previous(host);
  return (draft.place(a) - draft.place(b)).dot(draft.place(guest) - draft.place(host)) > 0 ? a : b;
}

/// What seemed a daughter goes on from another track's end.
void resume(Draft& draft, Visit end, Visit daughter) {
  draft.unlink(daughter);
  if (draft.settings.gap > 0) draft.link(end, daughter, doubtOfARepair);
}

/// A track that has just ended nearby, and explains one of the daughters better; nothing if there is none.
std::pair<Visit, Visit> rivalLinkOf(const Draft& draft, Visit mother) {
  const bool swollen = beforeSwelling(draft, mother) != mother;
  std::pair<Visit, Visit> link;
  double nearest = 1.5 * draft.settings.motion.diameter;
  for (int frame = greater(0, mother.frame - draft.settings.gap - 1); frame <= mother.frame; ++frame)
    for (const Visit end : draft.visitsIn(frame)) {
      if (!draft.after(end).empty()) continue;
      for (const Visit daughter : draft.after(mother)) {
        const Visit settled = draft.onward(daughter, 1);
        const double distance = (draft.place(settled) - draft.place(end)).length();
        const bool better = swollen || (distance < (draft.place(settled) - draft.place(mother)).length() &&
                                        ratioOf(draft.spot(draft.back(end, 1)).area, draft.spot(settled).area) < 1.5 &&
                                        draft.back(end, 2) != draft.back(end, 1));
        if (better && distance < nearest) std::tie(nearest, link) = std::pair(distance, std::pair(end, daughter));
      }
    }
  return link;
}

/// The mother's track goes on in the one that lasts, or that is more like her.
void undoDivision(Draft& draft, Visit mother, Visit a, Visit b) {
  const auto unlikeness = [&](Visit visit) {
    const double distance = (draft.place(visit) - draft.place(mother)).length() / draft.spot(mother).diameter();
    return std::pair(!persists(draft, visit),
                     distance + std::log(ratioOf(draft.spot(visit).area, draft.spot(mother).area)));
  };
  const auto [kept, other] = unlikeness(a) < unlikeness(b) ? std::pair(a, b) : std::pair(b, a);
  draft.unlink(other);
  draft.unlink(kept);
  draft.link(mother, kept, doubtOfARepair);
}

std::vector<Visit> mothersIn(const Draft& draft, int frame) {
  std::vector<Visit> mothers = draft.visitsIn(frame);
  std::erase_if(mothers, [&](Visit visit) { return draft.after(visit).size() != 2; });
  return mothers;
}

}  // namespace

void reviewDivisions(Draft& draft) {
  const OverlapGraph graph(draft.movie);
  // A daughter's life is cut short by a false division of her own, so fleeting ones go first, from the end.
  for (int frame = draft.lastFrame; frame >= 0; --frame)
    for (const Visit mother : mothersIn(draft, frame)) {
      const auto [a, b] = std::pair(draft.after(mother).front(), draft.after(mother).back());
      const auto fades = [&](Visit visit) {
        const Visit later = graph.later(visit);
        const bool corrected = draft.spot(visit).drawn || (later && draft.spot(later).drawn);
        return !persists(draft, visit) && !corrected;
      };
      if (fades(a) || fades(b)) undoDivision(draft, mother, a, b);
    }
  for (int frame = 0; frame < draft.lastFrame; ++frame)
    for (const Visit mother : mothersIn(draft, frame)) {
      const auto [a, b] = std::pair(draft.after(mother).front(), draft.after(mother).back());
      const auto [end, heir] = rivalLinkOf(draft, mother);
      if (const Visit guest = hiddenIn(draft, graph, mother))
        resume(draft, guest, leavingOnItsSide(draft, mother, guest, a, b));
      else if (end)
        resume(draft, end, heir);
      else if (!isPlausible(draft, mother, a, b))
        undoDivision(draft, mother, a, b);
    }
}

void adoptThirdDaughters(Draft& draft) {
  for (int frame = 0; frame < draft.lastFrame; ++frame)
    for (const Visit mother : mothersIn(draft, frame)) {
      const auto [a, b] = std::pair(draft.after(mother).front(), draft.after(mother).back());
      const auto distanceOf = [&](Visit visit) { return (draft.place(visit) - draft.place(mother)).length(); };
      const double reach = 1.3 * std::max({distanceOf(a), distanceOf(b), 0.6 * draft.spot(mother).diameter()});
      const double area = (draft.spot(a).area + draft.spot(b).area) / 2.0;
      for (const Visit third : draft.visitsIn(a.frame))
        if (!draft.linkTo(third).before && distanceOf(third) < reach && ratioOf(draft.spot(third).area, area) < 2 &&
            persists(draft, third) && !draft.atTheBorder(third)) {
          draft.link(mother, third, doubtOfARepair);
          break;
        }
    }
}

}  // namespace cellreel
