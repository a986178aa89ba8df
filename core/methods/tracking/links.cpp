#include "core/methods/tracking/links.hpp"

#include <utility>

#include "core/base/portable.hpp"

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

Visit LinkEditor::later(Visit visit) const {
  const std::vector<Visit> next = after(visit);
  return next.empty() || links_[next.front()].daughter ? Visit() : next.front();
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
  while (earlier(daughter)) daughter = earlier(daughter);
  while (mother && mother.frame >= daughter.frame) mother = earlier(mother);
  if (!mother) return false;
  for (Visit next = later(mother); next && next.frame < daughter.frame; next = later(mother)) mother = next;
  cut(daughter);
  for (const Visit sister : after(mother)) links_[sister].daughter = true;
  link(daughter, mother, true);
  return true;
}

void LinkEditor::declare(Visit visit, bool isDead) {
  Visit last = visit;
  while (later(last)) last = later(last);
  for (Visit own = last; own; own = earlier(own)) links_.isDead.erase(own);
  links_.isDead[visit] = isDead;
  for (const Visit fragment : isDead ? after(last) : std::vector<Visit>()) links_[fragment] = {};
}

}  // namespace cellreel
