#include "core/methods/tracking/lineage.hpp"
#include "core/base/parallel.hpp"

#include <algorithm>

namespace cellreel {

LinkEditor::LinkEditor(Links& links) : links_(links) {
  for (int frame = 0; frame < std::ssize(links.byFrame); ++frame)
    for (const Links::Link& each : links.byFrame[frame])
      if (each.before) longest_ = greater(longest_, frame - each.before.frame);
}

void LinkEditor::link(Visit visit, Visit before, bool daughter) {
  links_[visit] = {before, daughter};
  longest_ = greater(longest_, visit.frame - before.frame);
}

std::vector<Visit> LinkEditor::after(Visit visit) const {
  std::vector<Visit> found;
  for (int frame = visit.frame + 1; frame < std::ssize(links_.byFrame) && frame <= visit.frame + longest_; ++frame)
    for (int cell = 0; cell < std::ssize(links_.byFrame[frame]); ++cell) {
      if (links_.byFrame[frame][cell].before != visit) continue;
      found.push_back({frame, cell});
      if (!links_.byFrame[frame][cell].daughter) return found;
    }
  return found;
}

void LinkEditor::cut(Visit visit) {
  const Links::Link old = std::exchange(links_[visit], {});
  if (!old.daughter) return;
  // With one daughter left, there was no division.
  if (const std::vector<Visit> sisters = after(old.before); sisters.size() == 1)
    links_[sisters.front()].daughter = false;
}

bool LinkEditor::join(Visit a, Visit b) {
  if (a.frame == b.frame) return false;
  if (a.frame > b.frame) std::swap(a, b);
  cut(b);
  for (const Visit other : after(a)) links_[other] = {};
  link(b, a, false);
  return true;
}

bool LinkEditor::adopt(Visit daughter, Visit mother) {
  const auto earlier = [&](Visit visit) { return links_[visit].daughter ? Visit() : links_[visit].before; };
  const auto later = [&](Visit visit) {
    const std::vector<Visit> next = after(visit);
    return next.empty() || links_[next.front()].daughter ? Visit() : next.front();
  };
  while (earlier(daughter)) daughter = earlier(daughter);
  while (mother && mother.frame >= daughter.frame) mother = earlier(mother);
  if (!mother) return false;
  for (Visit next = later(mother); next && next.frame < daughter.frame; next = later(mother)) mother = next;
  cut(daughter);
  for (const Visit sister : after(mother)) links_[sister].daughter = true;
  link(daughter, mother, true);
  return true;
}

Visit Track::in(int frame) const {
  const auto found = std::ranges::lower_bound(visits, frame, {}, &Visit::frame);
  return found != visits.end() && found->frame == frame ? *found : Visit();
}

Lineage::Lineage(MovieDetections found, const Links& links, const Framing& ofTheCells)
    : detections(std::move(found)), framing(ofTheCells), ids(detections.size()), linkDoubts(detections.size()) {
  for (int frame = 0; frame < std::ssize(ids); ++frame)
    for (const auto& [before, daughter, doubt] : links.byFrame[frame]) {
      linkDoubts[frame].push_back(before ? doubt : NAN);
      u32 id = before ? ids[before.frame][before.cell] : 0;
      if (id == 0 || daughter) {
        tracks.push_back({id, {}, {}, framing.toMovie(detections[frame]->cells[ids[frame].size()].centre)});
        if (id != 0) tracks[id - 1].daughters.push_back(tracks.size());
        id = tracks.size();
      }
      tracks[id - 1].visits.push_back({frame, static_cast<int>(ids[frame].size())});
      ids[frame].push_back(id);
    }
}

u32 Lineage::numberOf(int frame, u32 label) const {
  const int found = detections.at(frame)->indexOf(label);
  return found >= 0 ? ids[frame][found] : label + static_cast<u32>(tracks.size());
}

double Lineage::doubtOf(u32 id, int frame) const {
  const Visit visit = id >= 1 && id <= tracks.size() ? track(id).in(frame) : Visit();
  return visit ? linkDoubts[frame][visit.cell] : NAN;
}

Lineage Lineage::keeping(const std::map<int, std::vector<u32>>& kept) const {
  Lineage rest = *this;
  parallelFor(static_cast<int>(tracks.size()), [&](int index) {
    std::erase_if(rest.tracks[index].visits, [&](Visit visit) {
      const auto labels = kept.find(visit.frame);
      return labels != kept.end() && !std::ranges::binary_search(labels->second, static_cast<u32>(index + 1));
    });
  });
  const auto gone = [&](u32 id) { return id != 0 && rest.track(id).visits.empty(); };
  for (Track& each : rest.tracks) {
    if (gone(each.parent)) each.parent = 0;
    std::erase_if(each.daughters, gone);
  }
  return rest;
}

std::vector<Doubt> Lineage::doubts() const {
  const Size frame = framing.size;
  constexpr double suddenRatio = 1.5;
  constexpr double ofALooseEnd = 0.6;
  constexpr double ofASuddenChange = 0.35;
  constexpr double leastListed = 0.4;
  const auto midField = [&](Visit visit) {
    const auto [x, y] = cell(visit).centre;
    return std::min({x, y, frame.width - 1 - x, frame.height - 1 - y}) > cell(visit).diameter();
  };
  const auto present = [](const auto& cells) { return cells != nullptr; };
  const auto first = std::ranges::find_if(detections, present) - detections.begin();
  const auto last = detections.rend() - std::find_if(detections.rbegin(), detections.rend(), present) - 1;

  std::vector<Doubt> found;
  for (u32 id = 1; id <= tracks.size(); ++id) {
    const auto& [parent, daughters, visits, origin] = track(id);
    if (visits.empty()) continue;
    const auto note = [&](Visit visit, const std::string& reason, double weight) {
      const Doubt doubt{visit.frame, id, framing.toMovie(cell(visit).centre), reason, weight};
      found.push_back(doubt);
    };
    if (parent == 0 && visits.front().frame > first && midField(visits.front()))
      note(visits.front(), "starts mid-field", ofALooseEnd);
    for (std::size_t step = 1; step < visits.size(); ++step)
      if (const double ratio = 1.0 * cell(visits[step]).area / cell(visits[step - 1]).area;
          greater(ratio, 1 / ratio) > suddenRatio && midField(visits[step]) && midField(visits[step - 1]))
        note(visits[step], ratio > 1 ? "grows suddenly" : "shrinks suddenly", ofASuddenChange);
    for (const Visit visit : visits)
      if (const double doubt = linkDoubts[visit.frame][visit.cell]; doubt > leastListed)
        note(visit, "has a doubtful link to the frame before", doubt);
    if (daughters.empty() && visits.back().frame < last && midField(visits.back()))
      note(visits.back(), "ends mid-field", ofALooseEnd);
  }
  return found;
}

}  // namespace cellreel
