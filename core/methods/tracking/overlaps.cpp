#include "core/methods/tracking/overlaps.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

/// For each cell of a frame that is a piece, the cell that takes it in.
using Joins = std::map<int, int>;

class PieceFinder {
 public:
  PieceFinder(const MovieDetections& movie, int mostFrames)
      : movie_(movie), graph_(movie), mostFrames_(mostFrames), joins_(movie.size()) {
    std::vector<std::vector<Visit>> wholes(movie.size());
    parallelFor(static_cast<int>(movie.size()), [&](int frame) {
      for (int cell = 0; movie[frame] && cell < std::ssize(movie[frame]->cells); ++cell)
        if (graph_.mergingInto({frame, cell}).size() > 1) wholes[frame].push_back({frame, cell});
    });
    for (const Visit whole : std::views::join(wholes)) lookBackFrom(whole);
  }

  const Joins& joinsIn(int frame) const { return joins_[frame]; }

 private:
  const Detection& spotAt(Visit visit) const { return movie_[visit.frame]->cells[visit.cell]; }

  bool addUpTo(const std::vector<Visit>& pieces, Visit whole) const {
    double area = 0;
    double largest = 0;
    for (const Visit piece : pieces) {
      area += spotAt(piece).area;
      largest = greater<double>(largest, spotAt(piece).area);
    }
    // A neighbour that only passes over the cell adds to an area that was whole already.
    const double own = spotAt(whole).area;
    return ratioOf(area, own) < lesser(1.5, greater(1.15, ratioOf(largest, own)));
  }

  /// The two cells that one object holds soon before and soon after are real, and their merging is the mistake.
  bool mergesOnlyBriefly(Visit before, Visit after) const {
    bool cameOfTwo = false;
    bool goesToTwo = false;
    for (int step = 0; step < mostFrames_; ++step) {
      cameOfTwo = cameOfTwo || (before && graph_.mergingInto(before).size() > 1);
      goesToTwo = goesToTwo || (after && graph_.splits(after));
      if (before) before = graph_.earlier(before);
      if (after) after = graph_.later(after);
    }
    return cameOfTwo && goesToTwo;
  }

  void lookBackFrom(Visit whole) {
    std::vector<std::vector<Visit>> byFrame{graph_.mergingInto(whole)};
    if (spotAt(whole).drawn || !addUpTo(byFrame.front(), whole)) return;
    while (std::ssize(byFrame) <= mostFrames_) {
      std::vector<Visit> earlier;
      for (const Visit piece : byFrame.back())
        if (const Visit from = graph_.earlier(piece); from && std::ranges::count(earlier, from) == 0)
          earlier.push_back(from);
      if (earlier.empty()) return;
      if (earlier.size() > 1) {
        byFrame.push_back(earlier);
        continue;
      }
      if (addUpTo(byFrame.back(), earlier.front()) && !mergesOnlyBriefly(earlier.front(), whole)) join(byFrame);
      return;
    }
  }

  void join(const std::vector<std::vector<Visit>>& byFrame) {
    for (const std::vector<Visit>& pieces : byFrame)
      for (const Visit piece : pieces)
        if (spotAt(piece).drawn || taken_.contains({piece.frame, piece.cell})) return;
    for (const std::vector<Visit>& pieces : byFrame) {
      const Visit largest = std::ranges::max(pieces, {}, [&](Visit piece) { return spotAt(piece).area; });
      for (const Visit piece : pieces) {
        taken_.insert({piece.frame, piece.cell});
        if (piece != largest) joins_[piece.frame][piece.cell] = largest.cell;
      }
    }
  }

  const MovieDetections& movie_;
  OverlapGraph graph_;
  int mostFrames_;
  std::vector<Joins> joins_;
  std::set<std::pair<int, int>> taken_;
};

/// Each cell's index once the pieces are gone.
std::vector<int> indicesAfter(const Joins& joins, std::size_t cells) {
  std::vector<int> indices(cells);
  for (int cell = 0, kept = 0; cell < std::ssize(indices); ++cell)
    if (!joins.contains(cell)) indices[cell] = kept++;
  for (const auto& [piece, whole] : joins) indices[piece] = indices[whole];
  return indices;
}

Detections withJoins(Detections found, const Joins& joins, const std::vector<int>& own,
                     const std::vector<int>& earlier) {
  for (const auto& [piece, whole] : joins) {
    const Detection& part = found.cells[piece];
    Detection& sum = found.cells[whole];
    sum.area += part.area;
    sum.centre = sum.centre + (part.centre - sum.centre) * (1.0 * part.area / sum.area);
    found.pieces[part.label] = sum.label;
  }
  std::erase_if(found.cells, [&](const Detection& cell) { return found.pieces.contains(cell.label); });
  std::map<std::pair<int, int>, u32> shared;
  for (const Overlap& overlap : std::exchange(found.overlaps, {}))
    shared[{own[overlap.later], earlier[overlap.earlier]}] += overlap.pixels;
  for (const auto& [pair, pixels] : shared) found.overlaps.push_back({pair.first, pair.second, pixels});
  return found;
}

}  // namespace

OverlapGraph::OverlapGraph(const MovieDetections& movie) : movie_(movie), nodes_(movie.size()), before_(movie.size()) {
  constexpr double leastShare = 0.25;
  for (int frame = 0, before = -1; frame < std::ssize(movie); ++frame) {
    if (!movie[frame]) continue;
    nodes_[frame].resize(movie[frame]->cells.size());
    before_[frame] = std::exchange(before, frame);
  }
  parallelFor(static_cast<int>(movie.size()), [&](int frame) {
    if (!movie[frame]) return;
    const int before = before_[frame];
    std::vector<Overlap> rising = movie[frame]->overlaps;
    std::ranges::stable_sort(rising, {}, &Overlap::pixels);
    for (const auto& [now, then, pixels] : rising) {
      if (pixels >= leastShare * movie[frame]->cells[now].area) nodes_[frame][now].earlier = {before, then};
      if (pixels >= leastShare * movie[before]->cells[then].area) nodes_[before][then].later = {frame, now};
    }
    for (const Node& node : nodes_[frame])
      if (node.earlier) ++nodes_[before][node.earlier.cell].heirs;
  });
}

std::vector<Visit> OverlapGraph::mergingInto(Visit visit) const {
  std::vector<Visit> found;
  for (const Overlap& overlap :
       std::ranges::equal_range(movie_[visit.frame]->overlaps, visit.cell, {}, &Overlap::later))
    if (const Visit other{before_[visit.frame], overlap.earlier}; later(other) == visit) found.push_back(other);
  return found;
}

void joinPieces(MovieDetections& movie, int mostFrames) {
  const MovieDetections found = movie;
  const PieceFinder finder(found, mostFrames);
  const auto indicesIn = [&](int frame) {
    return frame < 0 ? std::vector<int>() : indicesAfter(finder.joinsIn(frame), found[frame]->cells.size());
  };
  parallelFor(static_cast<int>(movie.size()), [&](int frame) {
    if (!found[frame]) return;
    int before = frame - 1;
    while (before >= 0 && !found[before]) --before;
    if (finder.joinsIn(frame).empty() && (before < 0 || finder.joinsIn(before).empty())) return;
    movie[frame] = std::make_shared<const Detections>(
        withJoins(*found[frame], finder.joinsIn(frame), indicesIn(frame), indicesIn(before)));
  });
}

}  // namespace cellreel
