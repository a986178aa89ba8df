#include "core/methods/tracking/track_doubts.hpp"

#include <fmt/format.h>

#include "core/methods/tracking/fates.hpp"

namespace cellreel {
namespace {

constexpr double leastListed = 0.15;

class DoubtFinder {
 public:
  explicit DoubtFinder(const Lineage& lineage) : lineage_(lineage), starts_(lineage) {}

  TrackDoubts find() {
    for (const Track& track : lineage_.tracks) {
      Visit before = track.parent == 0 ? Visit() : lineage_.track(track.parent).visits.back();
      for (const Visit visit : track.visits) {
        // A cell that was filled in shares the doubt of the link around it.
        if (lineage_.cell(visit).filledIn) continue;
        if (before) addLink(before, visit);
        before = visit;
      }
      if (!track.visits.empty() && !lineage_.ofSpots) addEnd(track);
    }
    for (const Visit start : starts_.all())
      if (!lineage_.ofSpots && !explained_.contains(start)) addStart(start);
    return std::move(found_);
  }

 private:
  Sighting sightingOf(Visit visit) const { return {visit.frame, lineage_.placeOf(visit)}; }
  const Track& trackOf(Visit visit) const { return lineage_.track(lineage_.idOf(visit)); }
  double distance(Visit a, Visit b) const { return (lineage_.cell(a).centre - lineage_.cell(b).centre).length(); }

  /// The same place in the nearest frame that has cells, in a direction.
  Sighting placeBeside(Visit visit, int direction) const {
    for (int frame = visit.frame + direction; frame >= 0 && frame < std::ssize(lineage_.detections); frame += direction)
      if (lineage_.detections[frame]) return {frame, lineage_.placeOf(visit)};
    return sightingOf(visit);
  }

  Edit editOf(EditKind kind, Visit visit, Visit other = {}) const {
    if (!other) return {kind, visit.frame, {lineage_.placeOf(visit)}};
    return {kind, visit.frame, {lineage_.placeOf(visit), lineage_.placeOf(other)}, other.frame};
  }

  Doubt& add(Visit visit, std::string reason, double weight, Sighting before, Sighting after) {
    return found_.listed.emplace_back(
        Doubt{sightingOf(visit), lineage_.idOf(visit), std::move(reason), weight, {before, after}});
  }

  /// The nearest cell in an earlier frame, apart from its own track's and `except`; nothing beyond `reach`.
  Visit nearestBefore(Visit visit, int frame, Visit except, double reach) const {
    Visit nearest;
    for (Visit other{frame, 0}; other.cell < std::ssize(lineage_.ids[frame]); ++other.cell)
      if (other != except && lineage_.has(lineage_.idOf(other)) && lineage_.idOf(other) != lineage_.idOf(visit) &&
          distance(other, visit) < reach)
        std::tie(reach, nearest) = std::pair(distance(other, visit), other);
    return nearest;
  }

  void addLink(Visit before, Visit visit) {
    const double chance = lineage_.linkDoubts[visit.frame][visit.cell];
    if (!(chance >= leastListed)) {
      found_.unlisted += std::fmax(0, chance);
      return;
    }
    const bool isDaughter = lineage_.idOf(before) != lineage_.idOf(visit);
    Doubt& doubt = add(visit,
                       isDaughter ? fmt::format("may not be a daughter of {}", lineage_.idOf(before))
                                  : "may not be the same cell as before",
                       chance, sightingOf(before), sightingOf(visit));
    std::tie(doubt.remedy, doubt.edits) = std::pair("start a new track", std::vector{editOf(EditKind::Break, visit)});
    const Visit rival =
        nearestBefore(visit, before.frame, before, 1.5 * distance(before, visit) + lineage_.cell(visit).diameter() / 2);
    if (!rival) return;
    const Visit rivalNow = trackOf(rival).in(visit.frame);
    if (trackOf(rival).last() < visit.frame && trackOf(rival).daughters.empty()) {
      doubt.remedy = fmt::format("join it to {}", lineage_.idOf(rival));
      doubt.edits = {editOf(EditKind::Join, visit, rival)};
    } else if (isDaughter) {
      doubt.remedy = fmt::format("make {} her mother", lineage_.idOf(rival));
      doubt.edits = {editOf(EditKind::Parent, visit, rival)};
    } else if (rivalNow && lineage_.linkDoubts[rivalNow.frame][rivalNow.cell] > chance / 3) {
      doubt.remedy = fmt::format("swap it with {}", lineage_.idOf(rival));
      doubt.edits = {editOf(EditKind::Join, visit, rival), editOf(EditKind::Join, rivalNow, before)};
    } else {
      return;
    }
    doubt.other = sightingOf(rival);
  }

  void addEnd(const Track& track) {
    const Visit end = track.visits.back();
    if (track.fate == Fate::Dies && !track.isDeclared) {
      const bool vanishes = track.death == end;
      Doubt& doubt =
          add(track.death, "seems to die", 0.2,
              vanishes
                  ? sightingOf(end)
                  : sightingOf(track.visits[(std::ranges::find(track.visits, track.death) - track.visits.begin()) / 2]),
              vanishes ? placeBeside(end, 1) : sightingOf(track.death));
      std::tie(doubt.remedy, doubt.edits) =
          std::pair("count it as alive", std::vector{editOf(EditKind::Alive, track.death)});
    }
    if (track.fate == Fate::Fuses)
      add(end, "seems to fuse with a neighbour", 0.4, sightingOf(end), placeBeside(end, 1));
    if (track.fate != Fate::Lost) return;
    if (const Visit start = starts_.near(end, 1); start && explained_.insert(start).second) {
      Doubt& doubt = add(end, fmt::format("ends mid-field, and {} starts nearby", lineage_.idOf(start)), 0.8,
                         sightingOf(end), sightingOf(start));
      std::tie(doubt.remedy, doubt.edits) = std::pair("join them", std::vector{editOf(EditKind::Join, start, end)});
    } else if (track.visits.size() > 2 && !track.isDeclared) {
      Doubt& doubt = add(end, "ends mid-field", 0.5, sightingOf(end), placeBeside(end, 1));
      std::tie(doubt.remedy, doubt.edits) = std::pair("mark its death", std::vector{editOf(EditKind::Death, end)});
    }
  }

  void addStart(Visit start) {
    const Track& track = trackOf(start);
    const bool isBrief = track.visits.size() <= 2 && track.fate == Fate::Lost;
    Doubt& doubt = add(start, isBrief ? "is there only for a moment" : "starts mid-field", isBrief ? 0.3 : 0.6,
                       placeBeside(start, -1), sightingOf(start));
    const Visit mother = nearestBefore(start, doubt.sides[0].frame, {}, 2 * lineage_.cell(start).length());
    if (isBrief) {
      doubt.remedy = "delete it";
      for (const Visit visit : track.visits) doubt.edits.push_back(editOf(EditKind::Delete, visit));
    } else if (mother) {
      doubt.other = sightingOf(mother);
      doubt.remedy = fmt::format("make {} her mother", lineage_.idOf(mother));
      doubt.edits = {editOf(EditKind::Parent, start, mother)};
    }
  }

  const Lineage& lineage_;
  LooseStarts starts_;
  /// The starts that an end's doubt has named.
  std::set<Visit> explained_;
  TrackDoubts found_;
};

}  // namespace

TrackDoubts doubtsOf(const Lineage& lineage) {
  return DoubtFinder(lineage).find();
}

}  // namespace cellreel
