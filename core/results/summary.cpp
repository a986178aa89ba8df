#include "core/results/summary.hpp"

#include <fmt/format.h>

namespace cellreel {
void TrackCensus::add(int frame, const Table& cells) {
  const std::vector<double> labels = cells.column("label");
  labelsByFrame_[frame].assign(labels.begin(), labels.end());
}

Table trackTable(const Lineage& lineage, const MovieInfo& info, FrameRange range) {
  const Lengths lengths(info);
  const bool timed = info.timeOf(0).has_value();
  Table table{{"label", "parent", "first_frame", "last_frame", timed ? "duration_s" : "duration_frames",
               "path_length_" + lengths.unit, "displacement_" + lengths.unit,
               "speed_" + lengths.unit + (timed ? "_per_s" : "_per_frame")},
              {}};
  for (u32 id = 1; id <= lineage.tracks.size(); ++id) {
    std::vector<Visit> visits = lineage.track(id).visits;
    std::erase_if(visits, [&](Visit visit) { return !range.contains(visit.frame); });
    if (visits.empty()) continue;
    const auto distance = [&](Visit from, Visit to) {
      const Point jumps = lineage.detections[to.frame]->offset - lineage.detections[from.frame]->offset;
      return lengths.of(lineage.spot(to).centre - lineage.spot(from).centre - jumps).length();
    };
    double path = 0;
    for (std::size_t step = 1; step < visits.size(); ++step) path += distance(visits[step - 1], visits[step]);
    const int first = visits.front().frame;
    const int last = visits.back().frame;
    const double duration = info.timeOf(last).value_or(last) - info.timeOf(first).value_or(first);
    table.values.insert(table.values.end(), {1.0 * id, 1.0 * lineage.track(id).parent, 1.0 * first, 1.0 * last,
                                             duration, path, distance(visits.front(), visits.back()), path / duration});
  }
  return table;
}

}  // namespace cellreel
