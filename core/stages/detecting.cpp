#include "core/stages/detecting.hpp"

#include "core/base/persistent.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel::stages {
namespace {

std::vector<Detection> detectionsOf(Worker& worker, const op::Cells& labels, const Frame& movie) {
  const auto light = worker.fetchTable<op::IntensitySums>(worker.run(op::SumIntensities{labels, movie}));
  std::vector<Detection> cells;
  for (std::size_t rank = 0; const op::ShapeSums& sums : shapesOf(worker, labels)) {
    const op::IntensitySums& own = light[rank++];
    if (sums.area == 0) continue;
    const auto mean = [&](u64 sum) { return static_cast<double>(sum) / static_cast<double>(sums.area); };
    const Size size = labels.labels.size();
    const Point centre = centreIn(size, sums);
    // Where the movie is itself labels, a cell's one value is only its number.
    const bool isLit = own.count > 0 && own.range.high() > own.range.low();
    cells.push_back({.centre = centre,
                     .label = sums.label,
                     .area = static_cast<u32>(sums.area),
                     .stretch = stretchOf(mean(sums.xx) - centre.x * centre.x, mean(sums.yy) - centre.y * centre.y,
                                          mean(sums.xy) - centre.x * centre.y),
                     .brightness = isLit ? static_cast<float>(own.sum() / own.count) : NAN,
                     .zStep = size.isVolume() ? size.zStep : 0});
  }
  return cells;
}

std::vector<Detection> located(const AnalysisRun& run, int frame, std::vector<Detection> cells) {
  if (!run.tracking.locate) return cells;
  std::vector<Point> centres(cells.size());
  std::ranges::transform(cells, centres.begin(), &Detection::centre);
  for (std::size_t index = 0; const Point place : run.tracking.locate(frame, centres)) cells[index++].centre = place;
  return cells;
}

}  // namespace

MovieDetections detectAll(const AnalysisRun& run, const Contents& contents, double shareOfTheWork) {
  MovieDetections movie(run.frameCount);
  std::vector<Key> keys(run.frameCount);
  // The frames that are not known yet, and the ones before them.
  std::set<int> needed;
  for (int frame = 0, before = -1; frame < run.frameCount; ++frame) {
    if (!contents[frame]) continue;
    keys[frame] = keyOf("detections", contents[frame], before < 0 ? Key() : contents[before]);
    movie[frame] = findPersistent<Detections>(run.tables, keys[frame]);
    if (!movie[frame]) needed.insert({before < 0 ? frame : before, frame});
    before = frame;
  }

  std::optional<op::Cells> earlier;
  run.forEachInputOnTheMovie(
      {needed.begin(), needed.end()}, [&](Worker& worker, int frame, const Frame& input, const Frame& raw) -> Delivery {
        const op::Cells cells = worker.run(op::IndexCells{input});
        return [&, frame, cells, detected = detectionsOf(worker, cells, raw)] {
          run.report(shareOfTheWork * frame / run.frameCount);
          if (!movie[frame]) {
            const Detections found{located(run, frame, detected),
                                   earlier ? overlapsOf(run.worker, *earlier, cells) : std::vector<Overlap>()};
            movie[frame] = keepPersistent(run.tables, keys[frame], found, found.bytes());
          }
          earlier = cells;
        };
      });
  return movie;
}

}  // namespace cellreel::stages
