#include "core/methods/tracking/fates.hpp"

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/tracking/overlaps.hpp"

namespace cellreel {
namespace {

bool isMidField(const Lineage& lineage, Visit visit) {
  return insetOf(lineage.cell(visit).centre, lineage.framing.size) > lineage.cell(visit).length();
}

class FateJudge {
 public:
  explicit FateJudge(const Lineage& lineage) : lineage_(lineage), overlaps_(lineage.detections), starts_(lineage) {
    for (const Track& track : lineage.tracks)
      if (!track.visits.empty()) lastFrame_ = greater(lastFrame_, track.last());
    // A movie may end on frames whose cells have all died.
    for (int frame = lastFrame_; frame < std::ssize(lineage.detections); ++frame)
      if (lineage.detections[frame]) lastFrame_ = frame;
    int ends = 0;
    for (const Track& track : lineage.tracks)
      if (track.visits.size() >= framesToBeSure && track.daughters.empty() && track.last() < lastFrame_ &&
          !leaves(track))
        ++ends;
    // Where outlines fail, cells are found again about as often as they are lost.
    outlinesAreSound_ = 2 * std::ssize(starts_.all()) <= ends;
  }

  std::pair<Fate, Visit> fateOf(const Track& track) const {
    if (!track.daughters.empty()) return {Fate::Divides, {}};
    const bool mayDie = !track.isDeclared && !lineage_.ofSpots && !hasFaded(track);
    if (const Visit corpse = mayDie ? corpseOf(track) : Visit()) return {Fate::Dies, corpse};
    if (track.last() == lastFrame_) return {Fate::Ends, {}};
    if (leaves(track)) return {Fate::Leaves, {}};
    if (const Visit host = hostOf(track)) return {staysSwollen(host, track) ? Fate::Fuses : Fate::Lost, {}};
    return mayDie && vanishesForGood(track) ? std::pair(Fate::Dies, track.visits.back())
                                            : std::pair(Fate::Lost, Visit());
  }

 private:
  std::vector<double> areasOf(std::span<const Visit> visits) const {
    std::vector<double> areas(visits.size());
    std::ranges::transform(visits, areas.begin(), [&](Visit visit) { return lineage_.cell(visit).area; });
    return areas;
  }

  bool leaves(const Track& track) const {
    const Detection& last = lineage_.cell(track.visits.back());
    const Point step =
        last.centre - lineage_.cell(track.visits[greater<std::size_t>(2, track.visits.size()) - 2]).centre;
    return lesser(insetOf(last.centre, lineage_.framing.size), insetOf(last.centre + step, lineage_.framing.size)) <
           0.6 * last.length() + step.length() / 2;
  }

  /// It has become one of the dimmest, so it may only be out of sight.
  bool hasFaded(const Track& track) const {
    const float own = lineage_.cell(track.visits.back()).brightness;
    if (!(own < lineage_.cell(track.visits[track.visits.size() / 2]).brightness)) return false;
    const std::vector<Detection>& cells = lineage_.detections[track.last()]->cells;
    return 8 * std::ranges::count_if(cells, [&](const Detection& other) { return other.brightness < own; }) <
           std::ssize(cells);
  }

  /// Where it shrinks to half and stays so, without a sister or a neighbour that has the rest; or nothing.
  Visit corpseOf(const Track& track) const {
    if (track.visits.size() < 2 * framesToBeSure) return {};
    const std::vector<double> areas = areasOf(track.visits);
    const double small = 0.5 * median({areas.begin(), areas.begin() + framesToBeSure});
    const auto first = static_cast<std::size_t>(
        std::find_if(areas.rbegin(), areas.rend(), [&](double area) { return area > small; }).base() - areas.begin());
    if (first + framesToBeSure > areas.size() || areas.back() > 1.15 * areas[first]) return {};
    const bool isWhole = std::ranges::all_of(std::span(track.visits).subspan(first),
                                             [&](Visit visit) { return isMidField(lineage_, visit); });
    return isWhole && !starts_.near(track.visits[first], -2) ? track.visits[first] : Visit();
  }

  /// The cell that takes in its pixels, and grows by them; or nothing.
  Visit hostOf(const Track& track) const {
    const Visit end = track.visits.back();
    const Visit host = overlaps_.later(end);
    if (!host || lineage_.idOf(host) == 0) return {};
    const Visit alone = lineage_.track(lineage_.idOf(host)).in(end.frame);
    return alone && lineage_.cell(host).area > lineage_.cell(alone).area + lineage_.cell(end).area / 2 ? host : Visit();
  }

  bool staysSwollen(Visit host, const Track& guest) const {
    const Track& track = lineage_.track(lineage_.idOf(host));
    const std::vector<double> areas = areasOf({std::ranges::find(track.visits, host), track.visits.end()});
    const double swollen = lineage_.cell(track.in(guest.last())).area + lineage_.cell(guest.visits.back()).area / 2.0;
    const auto end = areas.begin() + static_cast<std::ptrdiff_t>(lesser(areas.size(), 3 * framesToBeSure));
    return areas.size() >= framesToBeSure && guest.visits.size() > 2 && quantile({areas.begin(), end}, 0.1) > swollen &&
           !starts_.near(host, 0);
  }

  bool vanishesForGood(const Track& track) const {
    const Visit end = track.visits.back();
    if (track.visits.size() < (track.parent == 0 && track.first() > 0 ? framesToBeSure : 2) || starts_.near(end, -2))
      return false;
    const std::vector<double> areas = areasOf(track.visits);
    if (areas.back() < 0.7 * quantile(areas, 0.75)) return true;
    return outlinesAreSound_ && end.frame + 1 < lastFrame_;
  }

  const Lineage& lineage_;
  OverlapGraph overlaps_;
  LooseStarts starts_;
  int lastFrame_ = 0;
  bool outlinesAreSound_ = false;
};

}  // namespace

LooseStarts::LooseStarts(const Lineage& lineage) : lineage_(lineage) {
  const auto first =
      std::ranges::find_if(lineage.ids, [](const auto& ids) { return !ids.empty(); }) - lineage.ids.begin();
  for (const u32 id : lineage.founders())
    if (const Visit start = lineage.track(id).visits.front(); start.frame > first && isMidField(lineage, start))
      starts_.push_back(start);
  std::ranges::sort(starts_);
}

Visit LooseStarts::near(Visit visit, int earliest) const {
  constexpr int mostFrames = 15;
  const Detection& cell = lineage_.cell(visit);
  Visit nearest;
  double least = 1;
  for (auto start = std::ranges::lower_bound(starts_, Visit{visit.frame + earliest, 0});
       start != starts_.end() && start->frame <= visit.frame + mostFrames; ++start) {
    const Detection& other = lineage_.cell(*start);
    // One just like it that starts as it ends may have leapt.
    const bool mayHaveLeapt = start->frame == visit.frame + 1 && ratioOf(cell.area, other.area) < 1.2;
    const double reach = greater(cell.diameter(), other.diameter()) *
                         (mayHaveLeapt ? 8 : 1.5 + 0.15 * std::abs(start->frame - visit.frame));
    const double misfit = (other.centre - cell.centre).length() / reach;
    if (misfit < least && 4 * other.area > cell.area && lineage_.idOf(*start) != lineage_.idOf(visit))
      std::tie(least, nearest) = std::pair(misfit, *start);
  }
  return nearest;
}

void judgeFates(Lineage& lineage, const std::map<Visit, bool>& isDead) {
  for (const auto& [visit, dead] : isDead)
    if (const u32 id = lineage.idOf(visit); id != 0) {
      lineage.tracks[id - 1].isDeclared = true;
      lineage.tracks[id - 1].death = dead ? visit : Visit();
    }
  const FateJudge judge(lineage);
  parallelFor(static_cast<int>(lineage.tracks.size()), [&](int index) {
    Track& track = lineage.tracks[index];
    if (track.visits.empty()) return;
    std::tie(track.fate, track.death) =
        track.death && track.daughters.empty() ? std::pair(Fate::Dies, track.death) : judge.fateOf(track);
  });
}

}  // namespace cellreel
