#include "core/methods/tracking/link_clues.hpp"

#include <numeric>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// In the order of `cluesIn`.
constexpr LinkClues clueWeights{1.49F, 0.40F, 0.09F, 1.01F, 0.82F, 0.23F, 1.35F, -0.28F, 1.89F, 1.24F, 0.30F, -0.11F};

/// How a cell differs from what went before: in area, in brightness, and in its step.
using Surprises = std::array<double, 3>;

Surprises surprisesAt(const LinkGraph& graph, Visit visit) {
  const Visit before = graph.linkTo(visit).before;
  double area = 0;
  Point centre;
  for (const Visit own : graph.after(before)) {
    area += graph.cell(own).area;
    centre = centre + (graph.place(own) - centre) * (graph.cell(own).area / area);
  }
  const Point step = (centre - graph.place(before)) * (1.0 / (visit.frame - before.frame));
  const Point onward = graph.next(visit) ? graph.stepTo(graph.next(visit)) : Point();
  const double brightening = std::abs(graph.cell(visit).brightness - graph.cell(before).brightness);
  return {std::abs(std::log(area / graph.cell(before).area)), std::isfinite(brightening) ? brightening : 0,
          lesser((step - graph.stepTo(before)).length(), (step - onward).length())};
}

double logOddsOf(double doubt) {
  const double bounded = clamped(doubt, 1e-4, 0.9);
  return std::log(bounded / (1 - bounded));
}

class ClueFinder {
 public:
  explicit ClueFinder(const LinkGraph& graph) : graph_(graph) {
    constexpr int mostFrames = 30;
    std::array<std::vector<double>, 3> all;
    for (int frame = graph.lastFrame; frame > 0; frame -= graph.lastFrame / mostFrames + 1)
      for (const Visit visit : graph.visitsIn(frame)) {
        if (!graph.linkTo(visit).before) continue;
        for (std::size_t kind = 0; const double surprise : surprisesAt(graph, visit))
          all.at(kind++).push_back(surprise);
        meanDoubt_.add(graph.linkTo(visit).doubt);
      }
    const Surprises least{0.02, 1e-9, 0.02 * graph.settings.motion.diameter};
    for (std::size_t kind = 0; kind < all.size(); ++kind)
      usual_.at(kind) = greater(least.at(kind), median(all.at(kind)));
  }

  std::vector<LinkClues> cluesIn(int frame) const {
    const std::vector<Visit> visits = graph_.visitsIn(frame);
    std::vector<LinkClues> clues(visits.size());
    // Errors seldom come alone, so each link is also judged by the unrest around it.
    std::vector<Detection> unrest;
    std::vector<double> amounts;
    const auto addUnrest = [&](Visit visit, double amount) {
      unrest.push_back({graph_.cell(visit).centre, visit.frame == frame ? visit.cell + 1U : 0});
      amounts.push_back(amount);
    };
    for (const Visit visit : visits)
      if (const double amount = graph_.linkTo(visit).before ? graph_.linkTo(visit).doubt : looseness(visit);
          amount > 0.03)
        addUnrest(visit, amount);
    for (const Visit visit : graph_.visitsIn(greater(0, frame - 1)))
      if (graph_.after(visit).empty()) addUnrest(visit, looseness(visit));
    const DetectionIndex index(unrest, graph_.settings.frame);
    for (const Visit visit : visits) {
      const auto& [before, daughter, doubt] = graph_.linkTo(visit);
      if (!before) continue;
      double around = 0;
      for (const int other : index.within(graph_.cell(visit).centre, 1.5 * graph_.settings.reach))
        around += unrest[other].label == visit.cell + 1U ? 0 : amounts[other];
      const Surprises surprises = surprisesAt(graph_, visit);
      const auto sizeOf = [&](std::size_t kind) {
        return std::log1p(lesser(30.0, surprises.at(kind) / usual_.at(kind)));
      };
      const bool isFleeting = (!graph_.linkTo(before).before && before.frame > graph_.firstFrame) ||
                              (graph_.after(visit).empty() && frame < graph_.lastFrame);
      const std::array<double, std::tuple_size_v<LinkClues>> own{
          1,
          logOddsOf(doubt),
          sizeOf(0),
          sizeOf(1),
          sizeOf(2),
          std::sqrt(lesser(around, 4.0)),
          logOddsOf(meanDoubt_.count > 0 ? meanDoubt_.value() : 0),
          std::log(lesser(4.0, ratioOf(graph_.cell(visit).diameter(), graph_.settings.motion.diameter))),
          daughter ? 1.0 : 0.0,
          before.frame + 1 < frame && graph_.movie[frame - 1] ? 1.0 : 0.0,
          isFleeting ? 1.0 : 0.0,
          graph_.atTheBorder(visit) ? 1.0 : 0.0};
      std::ranges::transform(own, clues[visit.cell].begin(), [](double clue) { return static_cast<float>(clue); });
    }
    return clues;
  }

 private:
  /// Of a track's start or end. That of a fleck says little.
  double looseness(Visit visit) const {
    return lesser(1.0, std::pow(graph_.cell(visit).diameter() / graph_.settings.motion.diameter, 2));
  }

  const LinkGraph& graph_;
  Surprises usual_{};
  FiniteMean meanDoubt_;
};

}  // namespace

std::vector<std::vector<LinkClues>> cluesOf(const LinkGraph& graph) {
  const ClueFinder finder(graph);
  std::vector<std::vector<LinkClues>> clues(graph.movie.size());
  parallelFor(static_cast<int>(clues.size()), [&](int frame) { clues[frame] = finder.cluesIn(frame); });
  return clues;
}

double doubtFrom(const LinkClues& clues) {
  // Two links that the model cannot tell apart stay in doubt, however sound all else is.
  const double logOdds =
      greater<double>(clues[1], std::inner_product(clues.begin(), clues.end(), clueWeights.begin(), 0.0));
  return 1 / (1 + std::exp(-logOdds));
}

}  // namespace cellreel
