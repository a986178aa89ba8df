#include "core/methods/tracking/numbering.hpp"

namespace cellreel {
namespace {

Visit sameCellIn(const Lineage& now, Visit visit, Point centre) {
  if (!now.detections.at(visit.frame)) return {};
  const std::vector<Detection>& cells = now.detections[visit.frame]->cells;
  if (visit.cell < std::ssize(cells) && cells[visit.cell].centre == centre) return visit;
  const auto same = std::ranges::find(cells, centre, &Detection::centre);
  return same == cells.end() ? Visit() : Visit{visit.frame, static_cast<int>(same - cells.begin())};
}

std::ptrdiff_t nearestEditTo(const Lineage& lineage, Visit start, const std::vector<Edit>& edits) {
  const auto distanceOf = [&](const Edit& edit) {
    const int frames = lesser(std::abs(edit.frame - start.frame),
                              edit.namesTwoFrames() ? std::abs(edit.otherFrame - start.frame) : INT_MAX);
    return (edit.points.front() - lineage.placeOf(start)).length() + frames * lineage.cell(start).diameter();
  };
  return std::ranges::min_element(edits, {}, distanceOf) - edits.begin();
}

}  // namespace

std::vector<NumberClaim> claimsOf(const Lineage& before, const Lineage& now) {
  std::vector<NumberClaim> claims;
  for (u32 id = 1; id <= before.tracks.size(); ++id)
    for (const Visit visit : before.track(id).visits)
      if (const Visit same = sameCellIn(now, visit, before.cell(visit).centre); same && now.idOf(same) != 0) {
        claims.emplace_back(same, id);
        break;
      }
  return claims;
}

void giveNumbers(Lineage& lineage, std::vector<NumberClaim> claims, u32 highest, const std::vector<Edit>& edits) {
  std::ranges::sort(claims);
  std::vector<u32> numbers(lineage.tracks.size());
  std::vector<bool> isTaken(highest + 1);
  for (const auto& [visit, number] : claims)
    if (const u32 id = lineage.idOf(visit); id != 0 && numbers[id - 1] == 0 && !isTaken[number]) {
      numbers[id - 1] = number;
      isTaken[number] = true;
    }
  std::vector<std::pair<std::ptrdiff_t, u32>> others;
  for (u32 id = 1; id <= numbers.size(); ++id)
    if (numbers[id - 1] == 0 && lineage.has(id))
      others.emplace_back(nearestEditTo(lineage, lineage.track(id).visits.front(), edits), id);
  std::ranges::sort(others);
  for (const auto& [edit, id] : others) numbers[id - 1] = ++highest;
  lineage.renumber(numbers, highest);
}

}  // namespace cellreel
