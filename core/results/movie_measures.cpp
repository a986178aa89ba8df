#include "core/results/movie_measures.hpp"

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

MovieMeasures measureMovie(Lane& lane, Plan plan, const Markup& markup, const Progress& progress) {
  const Measurer measurer(lane, plan, markup);
  MovieMeasures movie{measurer.empty().cells, measurer.empty().frame, {}, lineageOf(plan), {0}};
  const int frames = plan.source().frameCount();
  for (int frame = 0; frame < frames; ++frame) {
    throwIfStopped(lane.worker().stopToken());
    if (progress) progress("Measuring", static_cast<double>(frame) / frames);
    const FrameMeasures measures = measurer.measure(frame);
    movie.cells.append(measures.cells);
    movie.frames.append(measures.frame);
    movie.firstRows.push_back(movie.cells.rowCount());
  }
  if (movie.lineage) movie.tracks = trackTable(*movie.lineage, plan.source().info(), {0, frames - 1});
  return movie;
}

}  // namespace cellreel
