#include "core/results/movie_tables.hpp"

namespace cellreel {

Path tableBeside(const Path& table, const std::string& word) {
  return table.parent_path() / (table.stem().string() + "-" + word + table.extension().string());
}

std::vector<MovieTables> MovieTables::of(const Measurer& measurer, const MovieInfo& movie, bool withCells) {
  std::vector<MovieTables> all(measurer.subjects().size());
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Subject& subject = measurer.subjects()[index];
    MovieTables& own = all[index];
    own.id = subject.id;
    own.rates = ratesOf(subject, movie);
    own.cells = measurer.empty()[index].cells;
    own.frames = measurer.empty()[index].frame;
    own.lineage = subject.lineage;
    own.withCells_ = withCells;
  }
  return all;
}

void MovieTables::add(int frame, const StageTables& tables) {
  frames.append(tables.frame);
  if (withCells_) cells.append(tables.cells);
  if (!lineage) return;
  const std::vector<double> labels = tables.cells.column("label");
  labelsByFrame_[frame].assign(labels.begin(), labels.end());
}

void MovieTables::finish(const MovieCheck& check) {
  fillWarnings(frames, check);
  if (lineage) lineage = std::make_shared<const Lineage>(lineage->keeping(std::exchange(labelsByFrame_, {})));
}

}  // namespace cellreel
