#include "core/results/doubts.hpp"

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// Compares each cell with the median of its frame.
void addDoubtfulCells(const MovieMeasures& measures, const Lengths& lengths, std::vector<Doubt>& doubts) {
  constexpr double largeRatio = 2.5;
  constexpr double smallRatio = 5;
  constexpr double deepDent = 0.15;
  // Below that of any event of a track.
  constexpr double heaviest = 0.15;
  const std::vector<double> areas = measures.cells.column(lengths.size().name);
  const std::vector<double> solidities = measures.cells.column(lengths.ofVolumes() ? "sphericity" : "solidity");
  const std::vector<double> atTheBorder = measures.cells.column("touches_border");
  std::map<u32, std::size_t> listed;
  for (int frame = 0; frame + 1 < std::ssize(measures.firstRows); ++frame) {
    const std::size_t first = measures.firstRows[frame];
    const std::size_t end = measures.firstRows[frame + 1];
    const auto medianOf = [&](const std::vector<double>& values) {
      return median({values.data() + first, values.data() + end});
    };
    const double usualArea = medianOf(areas);
    const double usualSolidity = medianOf(solidities);
    for (std::size_t row = first; row < end; ++row) {
      // Each is 1 at its limit.
      const auto [excess, reason] = std::max(
          {std::pair<double, std::string_view>{areas[row] / usualArea / largeRatio, "is large enough for several"},
           {atTheBorder[row] > 0 ? 0 : usualArea / areas[row] / smallRatio, "is small enough for a piece"},
           {(usualSolidity - solidities[row]) / deepDent, "has a deep dent, as two cells would"}});
      if (!(excess > 1)) continue;
      const Doubt doubt{
          {frame, measures.centreIn(row)}, measures.labelIn(row), std::string(reason), heaviest * (1 - 1 / excess)};
      // A cell that keeps its number is listed only where it looks worst.
      const auto [worst, isNew] = listed.try_emplace(doubt.label, doubts.size());
      if (isNew || !measures.keepsNumbers)
        doubts.push_back(doubt);
      else if (doubt.weight > doubts[worst->second].weight)
        doubts[worst->second] = doubt;
    }
  }
}

}  // namespace

void findDoubts(MovieMeasures& measures, const Lengths& lengths) {
  constexpr std::ptrdiff_t mostDoubts = 10'000;
  auto [doubts, unlisted] = measures.lineage ? doubtsOf(*measures.lineage) : TrackDoubts();
  addDoubtfulCells(measures, lengths, doubts);
  const auto end = doubts.begin() + lesser(mostDoubts, std::ssize(doubts));
  std::ranges::partial_sort(doubts, end, {}, &Doubt::rank);
  for (const Doubt& doubt : std::span(end, doubts.end())) unlisted += doubt.weight;
  measures.doubts = {doubts.begin(), end};
  measures.unlistedErrors = unlisted;
}

bool isSettled(const Doubt& doubt, const MovieMeasures& measures, const Markup& markup) {
  const auto isNear = [&](int frame, Point place, const Sighting& cell) {
    const auto row = cell.frame == frame ? measures.rowNearest(frame, place) : std::nullopt;
    return row && (measures.centreIn(*row) - cell.place).length() < 2;
  };
  return std::ranges::any_of(markup.accepted,
                             [&](const Sighting& own) { return isNear(own.frame, own.place, doubt.cell); }) ||
         std::ranges::any_of(markup.edits, [&](const Edit& edit) {
           return std::ranges::count(doubt.edits, edit) > 0 ||
                  (edit.kind == EditKind::Break && isNear(edit.frame, edit.points.front(), doubt.sides[1]));
         });
}

}  // namespace cellreel
