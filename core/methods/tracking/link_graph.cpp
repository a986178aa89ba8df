#include "core/methods/tracking/link_graph.hpp"

#include <algorithm>

namespace cellreel {

LinkGraph::LinkGraph(const MovieDetections& detections, const LinkSettings& given, Links& links)
    : movie(detections),
      settings(given),
      firstFrame(static_cast<int>(detections.size())),
      links_(links),
      after_(detections.size()) {
  for (int frame = 0; frame < std::ssize(movie); ++frame) {
    after_[frame].resize(links.byFrame[frame].size());
    if (after_[frame].empty()) continue;
    firstFrame = lesser(firstFrame, frame);
    lastFrame = frame;
    for (const Visit visit : visitsIn(frame))
      if (const Visit before = links[visit].before) after_[before.frame][before.cell].push_back(visit);
  }
}

bool LinkGraph::atTheBorder(Visit visit) const {
  const auto [x, y] = cell(visit).centre;
  return std::min({x, y, settings.frame.width - 1 - x, settings.frame.height - 1 - y}) <
         greater(settings.motion.diameter, cell(visit).diameter());
}

std::vector<Visit> LinkGraph::visitsIn(int frame) const {
  std::vector<Visit> visits(frame < std::ssize(after_) ? after_[frame].size() : 0);
  for (int cell = 0; cell < std::ssize(visits); ++cell) visits[cell] = {frame, cell};
  return visits;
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

void LinkGraph::link(Visit earlier, Visit later, double doubt) {
  links_[later] = {earlier, false, static_cast<float>(doubt)};
  after_[earlier.frame][earlier.cell].push_back(later);
  markDaughtersOf(earlier);
}

void LinkGraph::unlink(Visit later) {
  const Visit earlier = std::exchange(links_[later], {}).before;
  std::erase(after_[earlier.frame][earlier.cell], later);
  markDaughtersOf(earlier);
}

void LinkGraph::markDaughtersOf(Visit visit) {
  for (const Visit later : after(visit)) links_[later].daughter = after(visit).size() > 1;
}

}  // namespace cellreel
