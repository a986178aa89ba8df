#include "core/methods/tracking/linking.hpp"

#include "core/base/parallel.hpp"
#include "core/methods/tracking/field_jumps.hpp"
#include "core/methods/tracking/hindsight.hpp"
#include "core/methods/tracking/link_clues.hpp"

namespace cellreel {

std::size_t Linked::bytes() const {
  std::size_t total = 0;
  for (const auto& found : movie) total += found ? found->bytes() + found->cells.size() * sizeof(Links::Link) : 0;
  return total;
}

LinkSettings linkSettingsFor(const MovieDetections& movie, Size frame, std::vector<double> times) {
  const MotionModel motion = learnMotion(movie, frame);
  return {.frame = frame, .motion = motion, .reach = motion.reach(), .times = std::move(times)};
}

Linked linkMovie(MovieDetections movie, const LinkSettings& settings, const Hindsight& hindsight,
                 const std::function<void(double)>& report) {
  noteFieldJumps(movie, settings.times, settings.frame, settings.motion.diameter);
  joinPieces(movie, settings.gap);
  Links links = linkCells(movie, settings, report);
  LinkGraph graph(movie, settings, links);
  graph.review();
  const std::vector<std::vector<LinkClues>> clues = cluesOf(graph);
  parallelFor(static_cast<int>(clues.size()), [&](int frame) {
    for (std::size_t cell = 0; Links::Link & link : links.byFrame[frame])
      link.doubt = static_cast<float>(doubtFrom(clues[frame][cell++]));
  });
  if (hindsight.dropsFlecks) links.flecks = flecksIn(graph);
  if (hindsight.fillsGaps) fillGaps(movie, links, settings.frame, hindsight.spared);
  return {std::move(movie), std::move(links), settings.reach};
}

}  // namespace cellreel
