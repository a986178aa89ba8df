#include "core/methods/tracking/track_table.hpp"

#include "core/methods/measuring/scene.hpp"
#include "core/methods/tracking/migration.hpp"

namespace cellreel {

std::vector<Column> trackColumns(const MovieInfo& info) {
  using enum ColumnKind;
  const Lengths lengths(info);
  return {{"label", "label", {}, Identifier},
          {"parent", "parent", {}, Identifier},
          {"first_frame", "first frame", {}, Identifier},
          {"last_frame", "last frame", {}, Identifier},
          lengths.duration("duration", "duration", Diagnostic),
          lengths.length("path_length", "path length"),
          lengths.length("displacement", "displacement"),
          lengths.speed("speed", "speed").asUsual(),
          {"family", "family", {}, Identifier},
          {"generation", "generation", {}, Identifier},
          lengths.duration("cycle", "length of the cycle", Diagnostic),
          Column("fate", "fate", {}, Identifier).withWords({fateWords.begin(), fateWords.end()}),
          {"death_frame", "frame of death", {}, Identifier}};
}

Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  // One step says little, and the shortest tracks are often flecks.
  const auto fewestForASpeed = static_cast<std::size_t>(lesser(3, range.count()));
  Table table{trackColumns(info), {}};
  const auto timeOf = [&](int frame) { return info.timeOf(frame).value_or(frame); };
  // By track: its earliest ancestor, and the divisions since.
  std::vector<std::pair<u32, int>> descents(lineage.tracks.size() + 1, {0, -1});
  for (const u32 founder : lineage.founders())
    for (const u32 id : lineage.familyOf(founder))
      descents[id] = {founder, descents[lineage.track(id).parent].second + 1};
  const std::vector<Walk> walks = walksOf(lineage, info, range);
  const double jitter = jitterOf(walks);
  for (u32 id = 1; id <= lineage.tracks.size(); ++id) {
    const Track& track = lineage.track(id);
    const Walk& walk = walks[id - 1];
    const auto first = std::ranges::lower_bound(track.visits, range.first, {}, &Visit::frame);
    const auto end = std::ranges::upper_bound(track.visits, range.last, {}, &Visit::frame);
    if (first == end) continue;
    const double cycle = track.parent == 0 || track.daughters.empty()
                             ? NAN
                             : timeOf(lineage.track(track.daughters.front()).first()) - timeOf(track.first());
    const bool dies = track.death && track.death.frame <= range.last;
    const Fate fate = end == track.visits.end() || dies ? track.fate : Fate::Ends;
    table.values.insert(table.values.end(), {1.0 * id, 1.0 * track.parent, 1.0 * first->frame, 1.0 * end[-1].frame,
                                             timeOf(end[-1].frame) - timeOf(first->frame), lengthOf(walk),
                                             walk.empty() ? 0 : (walk.back().place - walk.front().place).length(),
                                             walk.size() < fewestForASpeed ? NAN : speedOf(walk, jitter),
                                             1.0 * descents[id].first, 1.0 * descents[id].second, cycle,
                                             1.0 * static_cast<int>(fate), dies ? 1.0 * track.death.frame : NAN});
  }
  return table;
}

std::vector<double> columnOfCellOrTrack(const Table& cells, const Table& tracks, std::string_view name) {
  if (cells.has(name) || !tracks.has(name)) return cells.column(name);
  std::vector<double> byLabel;
  const std::size_t labels = tracks.indexOf("label");
  for (std::size_t row = 0, column = tracks.indexOf(name); row < tracks.rowCount(); ++row) {
    byLabel.resize(static_cast<std::size_t>(tracks.at(row, labels)), NAN);
    byLabel.push_back(tracks.at(row, column));
  }
  std::vector<double> values = cells.column("label");
  for (double& value : values) {
    const auto label = static_cast<std::size_t>(value);
    value = label < byLabel.size() ? byLabel[label] : NAN;
  }
  return values;
}

}  // namespace cellreel
