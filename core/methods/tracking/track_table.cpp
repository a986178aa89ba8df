#include "core/methods/tracking/track_table.hpp"

#include "core/methods/measuring/scene.hpp"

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
          lengths.duration("cycle", "length of the cycle", Diagnostic)};
}

Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  const Lengths lengths(info, lineage.framing.step);
  Table table{trackColumns(info), {}};
  const auto timeOf = [&](int frame) { return info.timeOf(frame).value_or(frame); };
  // By track: its earliest ancestor, and the divisions since. A mother's number is lower than her daughters'.
  std::vector<std::pair<u32, int>> descents(1);
  for (const Track& track : lineage.tracks) {
    const auto [family, generation] = descents.at(track.parent);
    descents.emplace_back(track.parent == 0 ? descents.size() : family, track.parent == 0 ? 0 : generation + 1);
  }
  for (u32 id = 1; id <= lineage.tracks.size(); ++id) {
    std::vector<Visit> visits = lineage.track(id).visits;
    std::erase_if(visits, [&](Visit visit) { return !range.contains(visit.frame); });
    if (visits.empty()) continue;
    const auto distance = [&](Visit from, Visit to) {
      const Point jumps = lineage.detections[to.frame]->offset - lineage.detections[from.frame]->offset;
      return lengths.of(lineage.cell(to).centre - lineage.cell(from).centre - jumps).length();
    };
    double path = 0;
    for (std::size_t step = 1; step < visits.size(); ++step) path += distance(visits[step - 1], visits[step]);
    const int first = visits.front().frame;
    const int last = visits.back().frame;
    const double duration = timeOf(last) - timeOf(first);
    const Track& track = lineage.track(id);
    const double cycle = track.parent == 0 || track.daughters.empty()
                             ? NAN
                             : timeOf(lineage.track(track.daughters.front()).first()) - timeOf(track.first());
    table.values.insert(table.values.end(), {1.0 * id, 1.0 * lineage.track(id).parent, 1.0 * first, 1.0 * last,
                                             duration, path, distance(visits.front(), visits.back()), path / duration,
                                             1.0 * descents[id].first, 1.0 * descents[id].second, cycle});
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
