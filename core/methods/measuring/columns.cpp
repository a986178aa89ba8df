#include "core/methods/measuring/columns.hpp"

#include "core/base/parallel.hpp"
#include "core/base/portable.hpp"
#include "core/methods/measuring/cell_mean.hpp"

namespace cellreel {

Columns::Columns(Table emptyCells, const Values& everywhere, bool areCells)
    : frame(everywhere), cells_(std::move(emptyCells)), newRow_(cells_.columns.size(), NAN), areCells_(areCells) {
  for (const auto& [name, value] : everywhere) newRow_[cells_.indexOf(name)] = value;
}

void Columns::addCells(int count, const std::vector<ColumnFill>& fills) {
  cells_.values.resize(count * newRow_.size());
  fillRows(fills, newRow_);
}

void Columns::fillRows(const std::vector<ColumnFill>& fills, const std::vector<double>& start) {
  // Fewer rows are done before another thread would wake.
  constexpr int fewestToShare = 1000;
  const auto rows = static_cast<int>(cells_.rowCount());
  const int rowsTogether = rows < fewestToShare ? fewestToShare : 128;
  std::vector<std::size_t> places;
  for (const ColumnFill& fill : fills)
    for (const std::string& name : fill.names) places.push_back(cells_.indexOf(name));

  const std::size_t cut = cells_.indexOf(cutColumn);
  std::vector<std::vector<CellMean>> meansByStretch(divideUp(rows, rowsTogether));
  parallelInStretches(rows, rowsTogether, [&](int first, int end) {
    std::vector<double> values(places.size());
    std::vector<CellMean> means(places.size());
    for (int index = first; index < end; ++index) {
      for (double* next = values.data(); const ColumnFill& fill : fills) next = fill.write(index + 1, next);
      double* row = &cells_.values[index * newRow_.size()];
      std::ranges::copy(start, row);
      for (std::size_t column = 0; column < places.size(); ++column) row[places[column]] = values[column];
      const bool isCut = areCells_ && row[cut] > 0;
      for (std::size_t column = 0; column < places.size(); ++column) means[column].add(values[column], isCut);
    }
    meansByStretch[first / rowsTogether] = std::move(means);
  });

  for (std::size_t column = 0; column < places.size(); ++column) {
    CellMean mean;
    for (const auto& means : meansByStretch) mean.add(means[column]);
    const Column& filled = cells_.columns[places[column]];
    means_[filled.name] = mean.of(filled);
  }
}

}  // namespace cellreel
