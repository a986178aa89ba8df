#include <algorithm>

#include "core/methods/tracking/assignment.hpp"
#include "core/methods/tracking/draft.hpp"

namespace cellreel {
namespace {

/// From 0 for a perfect fit; 1 or more rules the link out.
using Misfit = std::function<double(Visit end, Visit start)>;

/// Links the tracks that start in a frame to those that ended up to `mostFrames` before it, and returns those starts.
std::vector<Visit> linkLooseEnds(Draft& draft, int mostFrames, double reach, const Misfit& misfitOf) {
  std::vector<Visit> linked;
  std::vector<Visit> ends;
  for (int frame = 0; frame <= draft.lastFrame; ++frame) {
    std::erase_if(ends, [&](Visit end) { return end.frame < frame - mostFrames || !draft.after(end).empty(); });
    std::vector<Visit> starts = draft.visitsIn(frame);
    std::erase_if(starts, [&](Visit visit) { return static_cast<bool>(draft.linkTo(visit).before); });
    std::vector<Spot> places(ends.size());
    std::ranges::transform(ends, places.begin(), [&](Visit end) { return Spot{draft.place(end)}; });
    const SpotIndex index(places, draft.settings.frame);
    std::vector<std::vector<Option>> options(starts.size());
    for (std::size_t row = 0; row < starts.size(); ++row)
      for (const int end : index.within(draft.place(starts[row]), reach))
        if (const double misfit = misfitOf(ends[end], starts[row]); misfit < 1)
          options[row].push_back({end, misfit - 1});
    const std::vector<int> chosen = assignOptimally(options, static_cast<int>(ends.size()));
    for (std::size_t row = 0; row < starts.size(); ++row) {
      if (chosen[row] < 0) continue;
      draft.link(ends[chosen[row]], starts[row], std::lerp(0.3, 0.7, misfitOf(ends[chosen[row]], starts[row])));
      linked.push_back(starts[row]);
    }
    std::ranges::copy(draft.visitsIn(frame), std::back_inserter(ends));
  }
  return linked;
}

}  // namespace

void closeGaps(Draft& draft) {
  constexpr int timesLongerOutside = 3;
  const int gap = draft.settings.gap;
  const double reach = lesser(draft.settings.reach, draft.settings.motion.diameter);
  linkLooseEnds(draft, timesLongerOutside * gap + 1, reach, [&](Visit end, Visit start) {
    const double distance = (draft.place(start) - draft.place(end)).length() / reach;
    // The border cuts a cell to any size.
    if (draft.atTheBorder(end) && draft.atTheBorder(start)) return 2 * distance;
    if (start.frame - end.frame > gap + 1) return 1.0;
    return distance + std::log2(ratioOf(draft.spot(end).area, draft.spot(start).area)) / 2;
  });
}

void linkFastCells(Draft& draft) {
  constexpr double diametersReached = 6;
  constexpr double mostChangeOfArea = 1.35;
  const double reach = diametersReached * draft.settings.motion.diameter;
  // A gap between two spots that are otherwise alone may be where the ways of two fast cells cross.
  for (int frame = 0; frame <= draft.lastFrame; ++frame)
    for (const Visit visit : draft.visitsIn(frame))
      if (const Visit before = draft.previous(visit); before && before.frame + 1 < frame && draft.movie[frame - 1] &&
                                                      !draft.linkTo(before).before && draft.after(visit).empty())
        draft.unlink(visit);
  const std::vector<Visit> linked = linkLooseEnds(draft, 1, reach, [&](Visit end, Visit start) {
    const double change = std::log(ratioOf(draft.spot(end).area, draft.spot(start).area)) / std::log(mostChangeOfArea);
    const double surprise = (draft.place(start) - draft.place(end) - draft.stepTo(end)).length() / reach;
    return change < 1 ? 0.3 * change + 0.6 * surprise : 1;
  });
  // One leap may be between any two cells. A fast cell makes several of about one length.
  std::vector<Visit> leaps;
  for (const Visit visit : linked) {
    const double length = draft.stepTo(visit).length();
    const auto alike = [&](Visit other) { return ratioOf(draft.stepTo(other).length(), length) < 2; };
    int run = 1;
    for (Visit other = draft.previous(visit); run < 3 && other && alike(other); other = draft.previous(other)) ++run;
    for (Visit other = draft.next(visit); run < 3 && other && alike(other); other = draft.next(other)) ++run;
    if (run < 3) leaps.push_back(visit);
  }
  for (const Visit visit : leaps) draft.unlink(visit);
}

}  // namespace cellreel
