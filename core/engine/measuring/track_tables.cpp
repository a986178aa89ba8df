#include "core/engine/measuring/track_tables.hpp"

#include "core/methods/tracking/track_table.hpp"

namespace cellreel {
namespace {

Table tableOfLabels(const std::vector<TrackValues>& assayed) {
  std::set<u32> labels;
  for (const TrackValues& values : assayed)
    for (const auto& [label, row] : values.rows) labels.insert(label);
  return {{"label"}, {labels.begin(), labels.end()}};
}

}  // namespace

void TrackTables::keepLabels(const std::function<bool(u32)>& keeps) {
  for (Table* table : {&tracks, &events})
    if (table->has("label"))
      table->keepRows(
          [&, labels = table->column("label")](std::size_t row) { return keeps(static_cast<u32>(labels[row])); });
}

std::vector<Column> assayedTrackColumnsOf(const Subject& subject, const MovieInfo& movie) {
  std::vector<Column> columns;
  for (const PlacedAssay& placed : subject.trackAssays)
    std::ranges::copy(placed.columns(Lengths(movie)).tracks, std::back_inserter(columns));
  return columns;
}

std::vector<Column> trackColumnsOf(const Subject& subject, const MovieInfo& movie) {
  std::vector<Column> columns = trackColumns(movie);
  // Cells that are not tracked have only their label.
  if (!subject.tracked) columns.resize(subject.trackAssays.empty() ? 0 : 1);
  std::ranges::copy(assayedTrackColumnsOf(subject, movie), std::back_inserter(columns));
  return columns;
}

TrackTables trackTablesOf(const Subject& subject, const Lineage* lineage, const MovieInfo& movie, FrameRange range) {
  TrackTables tables{.tracks = {trackColumnsOf(subject, movie), {}}};
  if (subject.tracked && lineage == nullptr) return tables;
  std::vector<TrackValues> assayed;
  std::vector<std::size_t> widths;
  for (const PlacedAssay& placed : subject.trackAssays) {
    assayed.push_back(placed.assay->ofTracks({placed.stage->arguments, placed.stage->findings, movie, range, lineage}));
    widths.push_back(placed.columns(Lengths(movie)).tracks.size());
    if (!placed.assay->eventsName.empty()) tables.events = std::move(assayed.back().events);
  }
  const Table own = subject.tracked ? trackTable(*lineage, movie, range) : tableOfLabels(assayed);
  Table::Values& values = tables.tracks.values;
  for (std::size_t row = 0; row < own.rowCount(); ++row) {
    std::copy_n(&own.values[row * own.columns.size()], own.columns.size(), std::back_inserter(values));
    for (std::size_t assay = 0; assay < assayed.size(); ++assay) {
      const std::size_t end = values.size() + widths[assay];
      if (const auto found = assayed[assay].rows.find(static_cast<u32>(own.at(row, 0)));
          found != assayed[assay].rows.end())
        std::ranges::copy(found->second, std::back_inserter(values));
      values.resize(end, NAN);
    }
  }
  return tables;
}

}  // namespace cellreel
