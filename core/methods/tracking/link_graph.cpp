#include "core/methods/tracking/link_graph.hpp"

#include <algorithm>

#include "core/base/parallel.hpp"

namespace cellreel {

LinkGraph::LinkGraph(const MovieDetections& detections, const LinkSettings& given, Links& links)
    : movie(detections),
      settings(given),
      overlaps(detections),
      firstFrame(static_cast<int>(detections.size())),
      links_(links),
      after_(detections.size()) {
  parallelFor(static_cast<int>(movie.size()), [&](int frame) { after_[frame].resize(links.byFrame[frame].size()); });
  for (int frame = 0; frame < std::ssize(movie); ++frame) {
    if (after_[frame].empty()) continue;
    firstFrame = lesser(firstFrame, frame);
    lastFrame = frame;
    for (Visit visit{frame, 0}; visit.cell < std::ssize(after_[frame]); ++visit.cell)
      if (const Visit before = links[visit].before) after_[before.frame][before.cell].push_back(visit);
  }
}

bool LinkGraph::atTheBorder(Visit visit) const {
  return insetOf(cell(visit).centre, settings.frame) < greater(settings.motion.diameter, cell(visit).diameter());
}

bool LinkGraph::isCut(Visit visit) const {
  return insetOf(cell(visit).centre, settings.frame) < cell(visit).diameter();
}

std::vector<Visit> LinkGraph::visitsIn(int frame) const {
  std::vector<Visit> visits(frame < std::ssize(after_) ? after_[frame].size() : 0);
  for (int cell = 0; cell < std::ssize(visits); ++cell) visits[cell] = {frame, cell};
  return visits;
}

std::vector<std::vector<Visit>> LinkGraph::visitsWhere(const std::function<bool(Visit)>& passes) const {
  std::vector<std::vector<Visit>> found(after_.size());
  parallelFor(static_cast<int>(found.size()),
              [&](int frame) { std::ranges::copy_if(visitsIn(frame), std::back_inserter(found[frame]), passes); });
  return found;
}

Point LinkGraph::stepTo(Visit visit) const {
  const Visit before = previous(visit);
  return before ? (place(visit) - place(before)) * (1.0 / (visit.frame - before.frame)) : Point();
}

Visit LinkGraph::back(Visit visit, int steps) const {
  for (; steps > 0 && previous(visit); --steps) visit = previous(visit);
  return visit;
}

Visit LinkGraph::onward(Visit visit, int steps) const {
  for (; steps > 0 && next(visit); --steps) visit = next(visit);
  return visit;
}

void LinkGraph::review() {
  undoFleetingDivisions(*this, links_.shortestCycle);
  // The other reviews take a cell that swells for two in one outline, and any cell nearby for the same.
  if (!links_.growVisibly) {
    reviewDivisions(*this);
    if (settings.fastCells) linkFastCells(*this);
    closeGaps(*this);
    adoptThirdDaughters(*this);
  }
  if (settings.divisions) adoptBuds(*this);
}

void LinkGraph::link(Visit earlier, Visit later, double doubt) {
  links_[later] = {earlier, false, static_cast<float>(doubt)};
  after_[earlier.frame][earlier.cell].push_back(later);
  markDaughtersOf(earlier);
}

void LinkGraph::unlink(Visit later) {
  const Visit earlier = std::exchange(links_[later], {}).before;
  Heirs& heirs = after_[earlier.frame][earlier.cell];
  heirs.erase(std::ranges::find(heirs, later));
  markDaughtersOf(earlier);
}

void LinkGraph::markDaughtersOf(Visit visit) {
  for (const Visit later : after(visit)) links_[later].daughter = after(visit).size() > 1;
}

}  // namespace cellreel
