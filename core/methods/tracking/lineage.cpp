#include "core/methods/tracking/lineage.hpp"

#include <algorithm>

namespace cellreel {

std::vector<Visit> Links::after(Visit visit) const {
  std::vector<Visit> found;
  for (int frame = visit.frame + 1; frame < std::ssize(byFrame); ++frame)
    for (int spot = 0; spot < std::ssize(byFrame[frame]); ++spot) {
      if (byFrame[frame][spot].before != visit) continue;
      found.push_back({frame, spot});
      if (!byFrame[frame][spot].daughter) return found;
    }
  return found;
}

void Links::cut(Visit visit) {
  const Link old = std::exchange((*this)[visit], {});
  if (!old.daughter) return;
  // With one daughter left, there was no division.
  if (const std::vector<Visit> sisters = after(old.before); sisters.size() == 1)
    (*this)[sisters.front()].daughter = false;
}

bool Links::join(Visit a, Visit b) {
  if (a.frame == b.frame) return false;
  if (a.frame > b.frame) std::swap(a, b);
  cut(b);
  for (const Visit other : after(a)) (*this)[other] = {};
  (*this)[b] = {a, false};
  return true;
}

bool Links::adopt(Visit daughter, Visit mother) {
  const auto earlier = [&](Visit visit) { return (*this)[visit].daughter ? Visit() : (*this)[visit].before; };
  const auto later = [&](Visit visit) {
    const std::vector<Visit> next = after(visit);
    return next.empty() || (*this)[next.front()].daughter ? Visit() : next.front();
  };
  while (earlier(daughter)) daughter = earlier(daughter);
  while (mother && mother.frame >= daughter.frame) mother = earlier(mother);
  if (!mother) return false;
  for (Visit next = later(mother); next && next.frame < daughter.frame; next = later(mother)) mother = next;
  cut(daughter);
  for (const Visit sister : after(mother)) (*this)[sister].daughter = true;
  (*this)[daughter] = {mother, true};
  return true;
}

Visit Track::in(int frame) const {
  const auto found = std::ranges::lower_bound(visits, frame, {}, &Visit::frame);
  return found != visits.end() && found->frame == frame ? *found : Visit();
}

Lineage::Lineage(MovieDetections found, const Links& links)
    : detections(std::move(found)), ids(detections.size()), linkDoubts(detections.size()) {
  for (int frame = 0; frame < std::ssize(ids); ++frame)
    for (const auto& [before, daughter, doubt] : links.byFrame[frame]) {
      linkDoubts[frame].push_back(before ? doubt : NAN);
      u32 id = before ? ids[before.frame][before.spot] : 0;
      if (id == 0 || daughter) {
        tracks.push_back({id, {}, {}});
        if (id != 0) tracks[id - 1].daughters.push_back(tracks.size());
        id = tracks.size();
      }
      tracks[id - 1].visits.push_back({frame, static_cast<int>(ids[frame].size())});
      ids[frame].push_back(id);
    }
}

u32 Lineage::numberOf(int frame, u32 label) const {
  const int found = detections.at(frame)->spotOf(label);
  return found >= 0 ? ids[frame][found] : label + static_cast<u32>(tracks.size());
}

double Lineage::doubtOf(u32 id, int frame) const {
  const Visit visit = id >= 1 && id <= tracks.size() ? track(id).in(frame) : Visit();
  return visit ? linkDoubts[frame][visit.spot] : NAN;
}

Lineage Lineage::keeping(const std::map<int, std::vector<u32>>& kept) const {
  Lineage rest = *this;
  for (u32 id = 1; id <= tracks.size(); ++id)
    std::erase_if(rest.tracks[id - 1].visits, [&](Visit visit) {
      return kept.contains(visit.frame) && !std::ranges::binary_search(kept.at(visit.frame), id);
    });
  const auto gone = [&](u32 id) { return id != 0 && rest.track(id).visits.empty(); };
  for (Track& each : rest.tracks) {
    if (gone(each.parent)) each.parent = 0;
    std::erase_if(each.daughters, gone);
  }
  return rest;
}

std::vector<Doubt> Lineage::doubts(Size frame) const {
  constexpr double suddenRatio = 1.5;
  constexpr double ofALooseEnd = 0.6;
  constexpr double ofASuddenChange = 0.35;
  constexpr double leastListed = 0.4;
  const auto midField = [&](Visit visit) {
    const auto [x, y] = spot(visit).centre;
    return std::min({x, y, frame.width - 1 - x, frame.height - 1 - y}) > spot(visit).diameter();
  };
  const auto present = [](const auto& cells) { return cells != nullptr; };
  const auto first = std::ranges::find_if(detections, present) - detections.begin();
  const auto last = detections.rend() - std::find_if(detections.rbegin(), detections.rend(), present) - 1;

  std::vector<Doubt> found;
  for (u32 id = 1; id <= tracks.size(); ++id) {
    const auto& [parent, daughters, visits] = track(id);
    if (visits.empty()) continue;
    if (parent == 0 && visits.front().frame > first && midField(visits.front()))
      found.push_back({visits.front(), id, "starts mid-field", ofALooseEnd});
    for (std::size_t step = 1; step < visits.size(); ++step)
      if (const double ratio = 1.0 * spot(visits[step]).area / spot(visits[step - 1]).area;
          greater(ratio, 1 / ratio) > suddenRatio && midField(visits[step]) && midField(visits[step - 1]))
        found.push_back({visits[step], id, ratio > 1 ? "grows suddenly" : "shrinks suddenly", ofASuddenChange});
    for (const Visit visit : visits)
      if (const double doubt = linkDoubts[visit.frame][visit.spot]; doubt > leastListed)
        found.push_back({visit, id, "has a doubtful link to the frame before", doubt});
    if (daughters.empty() && visits.back().frame < last && midField(visits.back()))
      found.push_back({visits.back(), id, "ends mid-field", ofALooseEnd});
  }
  std::ranges::stable_sort(found, {}, &Doubt::rank);
  return found;
}

}  // namespace cellreel
