#include "core/methods/tracking/lineage.hpp"
#include "core/base/parallel.hpp"

#include <algorithm>

namespace cellreel {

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
  std::vector<u32> numbers;
  u32 highest = 0;
  for (const Track& each : tracks) {
    const bool isFleck = each.parent == 0 && each.daughters.empty() &&
                         std::ranges::all_of(each.visits, [&](Visit visit) { return links.flecks.contains(visit); });
    numbers.push_back(isFleck ? 0 : ++highest);
  }
  if (highest < tracks.size()) renumber(numbers, highest);
}

u32 Lineage::numberOf(int frame, u32 label) const {
  const int found = detections.at(frame)->indexOf(label);
  return found >= 0 ? ids[frame][found] : label + static_cast<u32>(tracks.size());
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

std::vector<u32> Lineage::familyOf(u32 founder) const {
  std::vector<u32> family;
  for (std::vector<u32> waiting{founder}; !waiting.empty();) {
    const std::vector<u32>& daughters = track(family.emplace_back(waiting.back())).daughters;
    waiting.pop_back();
    waiting.insert(waiting.end(), daughters.rbegin(), daughters.rend());
  }
  return family;
}

std::vector<u32> Lineage::founders() const {
  std::vector<u32> found;
  for (u32 id = 1; id <= tracks.size(); ++id)
    if (has(id) && track(id).parent == 0) found.push_back(id);
  return found;
}

void Lineage::renumber(const std::vector<u32>& numbers, u32 highest) {
  const auto change = [&](u32& id) { id = id == 0 ? 0 : numbers[id - 1]; };
  for (std::vector<u32>& ofFrame : ids) std::ranges::for_each(ofFrame, change);
  for (std::size_t index = 0; Track & each : std::exchange(tracks, std::vector<Track>(highest))) {
    change(each.parent);
    std::ranges::for_each(each.daughters, change);
    if (const u32 number = numbers[index++]; number != 0) tracks[number - 1] = std::move(each);
  }
}

}  // namespace cellreel
