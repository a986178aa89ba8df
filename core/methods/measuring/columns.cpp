#include "core/methods/measuring/columns.hpp"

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

std::vector<std::size_t> Columns::placesOf(const std::vector<std::string>& names) const {
  std::vector<std::size_t> places(names.size());
  std::ranges::transform(names, places.begin(), [&](const std::string& name) { return cells_.indexOf(name); });
  return places;
}

}  // namespace cellreel
