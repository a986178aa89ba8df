#include "core/results/movie_tables.hpp"

#include "core/base/statistics.hpp"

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
    own.subject_ = subject;
    own.withCells_ = withCells;
  }
  return all;
}

void MovieTables::add(int frame, const StageTables& tables) {
  frames.append(tables.frame);
  if (withCells_) cells.append(tables.cells);
  if (!lineage && subject_.trackAssays.empty()) return;
  const std::vector<double> labels = tables.cells.column("label");
  if (lineage) labelsByFrame_[frame].assign(labels.begin(), labels.end());
  // They rise.
  seen_.resize(greater(seen_.size(), labels.empty() ? 0 : static_cast<std::size_t>(labels.back()) + 1));
  for (const double label : labels) seen_[static_cast<std::size_t>(label)] = true;
}

void MovieTables::finish(const MovieCheck& check, const MovieInfo& movie, FrameRange range) {
  fillWarnings(frames, check);
  if (lineage) lineage = std::make_shared<const Lineage>(lineage->keeping(std::exchange(labelsByFrame_, {})));
  ofTracks = trackTablesOf(subject_, lineage.get(), movie, range);
  ofTracks.keepLabels([&](u32 label) { return label < seen_.size() && seen_[label]; });
  for (const Column& column : assayedTrackColumnsOf(subject_, movie)) {
    if (!column.usual) continue;
    meansOfTracks.columns.push_back(column.asUsual(false));
    meansOfTracks.values.push_back(meanOfFinite(ofTracks.tracks.column(column.name)));
  }
}

}  // namespace cellreel
