#include "core/methods/tracking/hindsight.hpp"

#include <ranges>

#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

struct Gap {
  Visit before;
  Visit after;
};

Detection cellWithin(const MovieDetections& movie, Gap gap, int frame) {
  const Detections& first = *movie[gap.before.frame];
  const Detections& last = *movie[gap.after.frame];
  const Detection& from = first.cells[gap.before.cell];
  const Detection& to = last.cells[gap.after.cell];
  const double share = 1.0 * (frame - gap.before.frame) / (gap.after.frame - gap.before.frame);
  return {
      .centre = (from.centre - first.offset) * (1 - share) + (to.centre - last.offset) * share + movie[frame]->offset,
      .area = static_cast<u32>(std::lerp(1.0 * from.area, 1.0 * to.area, share)),
      .stretch = from.stretch * (1 - share) + to.stretch * share,
      .filledIn = true,
      .zStep = from.zStep};
}

/// By frame.
std::map<int, std::vector<Gap>> sureGapsIn(const MovieDetections& movie, const Links& links) {
  std::map<int, std::vector<Gap>> gaps;
  for (int frame = 0; frame < std::ssize(movie); ++frame)
    for (int cell = 0; const auto& [before, daughter, doubt] : links.byFrame[frame]) {
      const Visit after{frame, cell++};
      if (!before || before.frame + 1 == frame || daughter || doubt > 0.5 || links.flecks.contains(after)) continue;
      // A movie of labels has no pixels in which to measure it.
      if (!std::isfinite(movie[frame]->cells[after.cell].brightness)) continue;
      for (int between = before.frame + 1; between < frame; ++between)
        if (movie[between]) gaps[between].push_back({before, after});
    }
  return gaps;
}

struct Filling {
  Detection cell;
  Visit after;
};

/// For the gaps that have room in this frame.
std::vector<Filling> fillingsAt(int time, const std::vector<Gap>& gaps, const MovieDetections& movie,
                                const std::set<Visit>& flecks, Size frame, const std::multimap<int, Point>& spared) {
  const std::vector<Detection>& cells = movie[time]->cells;
  std::vector<Filling> fillings;
  for (const Gap gap : gaps) {
    const Detection cell = cellWithin(movie, gap, time);
    const auto [first, end] = spared.equal_range(time);
    const bool wasRemoved = std::any_of(
        first, end, [&](const auto& entry) { return (entry.second - cell.centre).length() < cell.length(); });
    const auto isInTheWay = [&](const Detection& other) {
      const Point way = other.centre - cell.centre;
      return way.dot(way) < 4.0 * (other.area + cell.area) * greater(1.F, cell.zStep) &&
             way.length() < 0.375 * (other.length() + cell.diameter());
    };
    const bool isTaken =
        std::ranges::any_of(fillings, isInTheWay, &Filling::cell) ||
        std::ranges::any_of(cells, [&](const Detection& other) {
          return isInTheWay(other) && !flecks.contains({time, static_cast<int>(&other - cells.data())});
        });
    if (!wasRemoved && !isTaken && insetOf(cell.centre, frame) >= cell.length()) fillings.push_back({cell, gap.after});
  }
  return fillings;
}

/// Nothing if it divides, or is ever seen in three frames in a row.
std::vector<Visit> fleetingTrackFrom(const LinkGraph& graph, Visit start) {
  std::vector<Visit> visits{start};
  for (int inARow = 1; graph.next(visits.back());) {
    const Visit next = graph.next(visits.back());
    const bool isAbsent = std::any_of(&graph.movie[visits.back().frame + 1], &graph.movie[next.frame],
                                      [](const auto& found) { return found != nullptr; });
    inARow = isAbsent ? 1 : inARow + 1;
    if (inARow == 3) return {};
    visits.push_back(next);
  }
  return graph.after(visits.back()).empty() ? visits : std::vector<Visit>();
}

}  // namespace

std::set<Visit> flecksIn(const LinkGraph& graph) {
  constexpr double largestShare = 0.4;
  constexpr int mostFrames = 30;
  std::vector<double> lastingAreas;
  std::vector<std::vector<Visit>> fleeting;
  for (int frame = graph.lastFrame; frame >= 0; frame -= graph.lastFrame / mostFrames + 1)
    for (const Visit visit : graph.visitsIn(frame))
      if (graph.previous(graph.back(visit, 1))) lastingAreas.push_back(graph.cell(visit).area);
  const auto starts = graph.visitsWhere([&](Visit visit) { return !graph.linkTo(visit).before; });
  for (const Visit start : std::views::join(starts))
    if (std::vector<Visit> visits = fleetingTrackFrom(graph, start); !visits.empty())
      fleeting.push_back(std::move(visits));
  const double largest = largestShare * median(lastingAreas);
  std::erase_if(fleeting, [&](const std::vector<Visit>& visits) {
    return std::ranges::any_of(visits, [&](Visit visit) {
      return graph.cell(visit).area >= largest || graph.cell(visit).drawn || graph.isCut(visit);
    });
  });
  const auto comesAndGoes = [&](const std::vector<Visit>& visits) {
    return visits.front().frame > graph.firstFrame && visits.back().frame < graph.lastFrame;
  };
  // At the movie's ends, only the rest of it tells flecks from small cells.
  constexpr int fewestToTell = 3;
  const bool hasMany = std::ranges::count_if(fleeting, comesAndGoes) >= fewestToTell;
  std::set<Visit> flecks;
  for (const std::vector<Visit>& visits : fleeting)
    if (hasMany || comesAndGoes(visits)) flecks.insert(visits.begin(), visits.end());
  return flecks;
}

void fillGaps(MovieDetections& movie, Links& links, Size frame, const std::multimap<int, Point>& spared) {
  const std::map<int, std::vector<Gap>> gaps = sureGapsIn(movie, links);
  std::vector<std::vector<Filling>> fillings(movie.size());
  parallelFor(static_cast<int>(movie.size()), [&](int time) {
    // Where most cells are lacking, it is the frame that has failed.
    if (gaps.contains(time) && gaps.at(time).size() <= movie[time]->cells.size())
      fillings[time] = fillingsAt(time, gaps.at(time), movie, links.flecks, frame, spared);
  });
  for (int time = 0; time < std::ssize(movie); ++time)
    for (auto index = static_cast<int>(links.byFrame[time].size()); const Filling& filling : fillings[time]) {
      links.byFrame[time].push_back(links[filling.after]);
      links[filling.after].before = {time, index++};
    }
  parallelFor(static_cast<int>(movie.size()), [&](int time) {
    if (fillings[time].empty()) return;
    Detections found = *movie[time];
    u32 label = greater(found.cells.back().label, found.pieces.empty() ? 0 : found.pieces.rbegin()->first);
    for (const Filling& filling : fillings[time]) found.cells.emplace_back(filling.cell).label = ++label;
    movie[time] = std::make_shared<const Detections>(std::move(found));
  });
}

void noteDrift(MovieDetections& movie, const Links& links) {
  const auto count = static_cast<int>(movie.size());
  std::vector<Point> sums(count);
  std::vector<double> weights(count);
  for (int frame = 0; frame < count; ++frame)
    for (int cell = 0; const auto& [before, daughter, doubt] : links.byFrame[frame]) {
      const Point place = movie[frame]->cells[cell++].centre - movie[frame]->offset;
      if (!before || daughter || before.frame + 1 < frame) continue;
      const Detections& earlier = *movie[before.frame];
      sums[frame] = sums[frame] + (place - earlier.cells[before.cell].centre + earlier.offset) * (1 - doubt);
      weights[frame] += 1 - doubt;
    }
  // The mean of a few steps would hold much of the objects' own motion.
  constexpr double enoughSteps = 50;
  Point drift;
  for (int frame = 1; frame < count; ++frame) {
    Point sum = sums[frame];
    double weight = weights[frame];
    for (int reach = 1; weight < enoughSteps && reach < count; ++reach)
      for (const int other : {frame - reach, frame + reach})
        if (other >= 0 && other < count) std::tie(sum, weight) = std::pair(sum + sums[other], weight + weights[other]);
    if (weight >= enoughSteps) drift = drift + sum * (1 / weight);
    if (!movie[frame]) continue;
    Detections moved = *movie[frame];
    moved.offset = moved.offset + drift;
    movie[frame] = std::make_shared<const Detections>(std::move(moved));
  }
}

}  // namespace cellreel
