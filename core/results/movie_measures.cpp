#include "core/results/movie_measures.hpp"

#include "core/engine/field.hpp"
#include "core/results/measurer.hpp"

namespace cellreel {

std::optional<std::size_t> MovieMeasures::rowOf(int frame, u32 label) const {
  if (frame < 0 || frame + 1 >= std::ssize(firstRows)) return {};
  std::size_t low = firstRows[frame];
  for (std::size_t high = firstRows[frame + 1]; low < high;)
    if (const std::size_t middle = (low + high) / 2; labelIn(middle) < label)
      low = middle + 1;
    else
      high = middle;
  return low < firstRows[frame + 1] && labelIn(low) == label ? std::optional(low) : std::nullopt;
}

std::optional<std::size_t> MovieMeasures::rowNearest(int frame, Point point) const {
  if (frame < 0 || frame + 1 >= std::ssize(firstRows)) return {};
  std::optional<std::size_t> nearest;
  for (std::size_t row = firstRows[frame]; row < firstRows[frame + 1]; ++row)
    if (!nearest || (centreIn(row) - point).length() < (centreIn(*nearest) - point).length()) nearest = row;
  return nearest;
}

std::vector<MovieMeasures> measureMovie(Lane& lane, Plan plan, const Progress& progress) {
  const Measurer measurer(lane, plan);
  const MovieInfo& info = plan.source().info();
  std::vector<MovieMeasures> stages;
  for (const Subject& subject : measurer.subjects()) {
    const StageTables& empty = measurer.empty()[stages.size()];
    stages.push_back({subject.id, ratesOf(subject, info), empty.cells, empty.frame, {}, nullptr, {0}});
  }

  std::vector<TrackCensus> censuses(stages.size());
  for (int frame = 0; frame < info.frames; ++frame) {
    throwIfStopped(lane.worker().stopToken());
    if (progress) progress("Measuring", static_cast<double>(frame) / info.frames);
    const FrameTables tables = measurer.measure(frame);
    for (std::size_t index = 0; index < stages.size(); ++index) {
      stages[index].cells.append(tables[index].cells);
      stages[index].frames.append(tables[index].frame);
      stages[index].firstRows.push_back(stages[index].cells.rowCount());
      censuses[index].add(frame, tables[index].cells);
    }
  }

  const auto check = checkOf(lane.engine(), plan.source(), *plan.field().specimen,
                             [&](double /*share*/) { throwIfStopped(lane.worker().stopToken()); });
  for (std::size_t index = 0; index < stages.size(); ++index) {
    fillWarnings(stages[index].frames, *check);
    stages[index].unfit = check->unfit;
    const int tracker = trackerOf(plan, plan.measured()[index]);
    const auto lineage = tracker < 0 ? nullptr : lineageOf(*plan.stages()[tracker]);
    if (!lineage) continue;
    stages[index].lineage = std::make_shared<const Lineage>(censuses[index].thatRemain(*lineage));
    stages[index].tracks = trackTable(*stages[index].lineage, info, {0, info.frames - 1});
  }
  return stages;
}

}  // namespace cellreel
