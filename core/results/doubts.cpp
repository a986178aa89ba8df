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
  constexpr double heaviest = 0.3;
  const std::vector<double> areas = measures.cells.column("area_" + lengths.areaUnit());
  const std::vector<double> solidities = measures.cells.column("solidity");
  const std::vector<double> atTheBorder = measures.cells.column("touches_border");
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
      if (excess > 1)
        doubts.push_back(
            {frame, measures.labelIn(row), measures.centreIn(row), std::string(reason), heaviest * (1 - 1 / excess)});
    }
  }
}

}  // namespace

std::vector<Doubt> doubtsOf(const MovieMeasures& measures, const Lengths& lengths) {
  constexpr std::ptrdiff_t mostDoubts = 10'000;
  std::vector<Doubt> doubts = measures.lineage ? measures.lineage->doubts() : std::vector<Doubt>();
  addDoubtfulCells(measures, lengths, doubts);
  const auto end = doubts.begin() + lesser(mostDoubts, std::ssize(doubts));
  std::ranges::partial_sort(doubts, end, {}, &Doubt::rank);
  return {doubts.begin(), end};
}

}  // namespace cellreel
