#include "core/methods/measuring/columns.hpp"

#include <numeric>

namespace cellreel {

Columns::Columns(Table emptyCells, const Values& everywhere)
    : frame(everywhere), cells_(std::move(emptyCells)), newRow_(cells_.columns.size(), NAN) {
  for (const auto& [name, value] : everywhere) newRow_[cells_.indexOf(name)] = value;
}

void Columns::addCells(int count) {
  cells_.values.resize(count * newRow_.size());
  parallelInStretches(count, cellsTogether, [&](int first, int end) {
    for (int row = first; row < end; ++row) std::ranges::copy(newRow_, &cells_.values[row * newRow_.size()]);
  });
}

double Columns::meanOf(const std::string& name) const {
  // Adding is so quick that a thread needs more rows.
  constexpr int rowsTogether = 2048;
  const std::size_t column = cells_.indexOf(name);
  std::vector<double> sums(cells_.rowCount() / rowsTogether + 1);
  std::vector<int> counts(sums.size());
  parallelInStretches(static_cast<int>(cells_.rowCount()), rowsTogether, [&](int first, int end) {
    double sum = 0;
    int count = 0;
    for (int row = first; row < end; ++row) {
      if (!std::isfinite(cells_.at(row, column))) continue;
      sum += cells_.at(row, column);
      ++count;
    }
    sums[first / rowsTogether] = sum;
    counts[first / rowsTogether] = count;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / std::accumulate(counts.begin(), counts.end(), 0);
}

std::vector<std::size_t> Columns::claim(const std::vector<std::string>& names) {
  std::vector<std::size_t> places;
  for (const std::string& name : names) {
    places.push_back(cells_.indexOf(name));
    filled_.insert(name);
  }
  return places;
}

}  // namespace cellreel
