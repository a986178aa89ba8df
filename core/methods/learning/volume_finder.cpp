#include "core/methods/learning/volume_finder.hpp"

#include "core/compute/ops/section_ops.hpp"
#include "core/compute/ops/volume_ops.hpp"
#include "core/methods/learning/network.hpp"
#include "core/methods/learning/size_trial.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"

namespace cellreel {
namespace {

/// Work grows with the cube of this, and volumes seldom show finer detail.
constexpr double workingDiameterOfVolumes = 24;

Size gridFor(Size volume, double diameter) {
  const double cubesPerPixel = volumeScaleFor(diameter, volume) / 2;
  const auto cubesIn = [&](double length) { return greater(2, static_cast<int>(std::lround(length * cubesPerPixel))); };
  return {cubesIn(volume.width), cubesIn(volume.height), cubesIn(1.0 * volume.depth * volume.zStep)};
}

/// The size of the sections across an axis, and how many go through the network together.
Size batchFor(Size grid, Axis across) {
  constexpr std::size_t pixelsAtOnce = 1U << 21U;
  const Size all = op::inSections(grid, across);
  const Size one = paddedForNetwork({2 * all.width, 2 * all.height});
  return {one.width, one.height, static_cast<int>(clamped<std::size_t>(pixelsAtOnce / one.pixels(), 1, all.depth))};
}

}  // namespace

double volumeScaleFor(double diameter, Size volume) {
  constexpr double largestScale = 3;
  // As for any volume, the rows of all layers of cubes must stay few enough.
  constexpr double mostRows = 500'000;
  const double deep = 1.0 * volume.depth * volume.zStep;
  return std::min({workingDiameterOfVolumes / diameter, largestScale, 2 * std::sqrt(mostRows / (deep * volume.height)),
                   2 * std::cbrt(4e8 / (deep * volume.height * volume.width))});
}

op::Sinks findVolumeSinks(Worker& worker, const Frame& weights, const WorkingPlane& cells, const WorkingPlane& nuclei,
                          const FindingSettings& settings, float leastForeground) {
  const Size size = cells.reduced.size();
  const op::Verdicts verdicts(worker, gridFor(size, settings.diameter));
  for (const Axis across : {Axis::Z, Axis::Y, Axis::X}) {
    const Size batch = batchFor(verdicts.grid, across);
    const int layers = op::inSections(verdicts.grid, across).depth;
    for (int first = 0; first < layers; first += batch.depth) {
      const Size withBeside{batch.width, batch.height, lesser(batch.depth, layers - first) + 2 * op::layersBeside};
      const auto cut = [&](const WorkingPlane& own) {
        return own.reduced
                   ? worker.run(op::CutSections{own.plane, verdicts.grid, across, first - op::layersBeside, withBeside})
                   : Frame();
      };
      const op::Tensor outputs =
          runNetwork(worker, weights, worker.run(op::SectionsToBlocks{cut(cells), cut(nuclei), settings.seesDepth}));
      worker.run(op::AddSections{outputs, verdicts, across, first});
    }
  }
  op::Sinks sinks{worker.allocate(size, PixelType::U32), worker.allocate(size, PixelType::U16),
                  worker.allocate(verdicts.grid, PixelType::U32)};
  worker.clear(sinks.reached);
  worker.run(op::CollectVolumeSinks{verdicts, worker.run(op::FollowVerdicts{verdicts}), leastForeground, sinks});
  return sinks;
}

std::size_t sectionPixelsAtOnce(Size volume, double diameter) {
  const Size grid = gridFor(volume, diameter);
  return std::max(
      {batchFor(grid, Axis::Z).pixels(), batchFor(grid, Axis::Y).pixels(), batchFor(grid, Axis::X).pixels()});
}

std::size_t verdictBytesFor(Size volume, double diameter) {
  // The verdicts, the ends before and after a round of jumps, and the sinks. The volume's smoothed copy comes too.
  return (sizeof(op::Verdict) + 3 * sizeof(u32)) * gridFor(volume, diameter).pixels() + sizeof(float) * volume.pixels();
}

VolumePart::VolumePart(Worker& worker, const CellPicture& whole, Point middle, double side) {
  const Size all = whole.cells.size();
  const auto stretch = [](double centre, double length, int count) {
    const int taken = clamped(static_cast<int>(length), lesser(2, count), count);
    return std::pair(clamped(static_cast<int>(centre) - taken / 2, 0, count - taken), taken);
  };
  const auto [left, width] = stretch(middle.x, side, all.width);
  const auto [top, height] = stretch(middle.y, side, all.height);
  const auto [first, depth] = stretch(middle.z / all.zStep, 0.6 * side / all.zStep, all.depth);
  const op::CutBox box{{}, {width, height, depth, all.zStep}, left, top, first};
  const auto cut = [&](const Frame& frame) {
    return frame ? worker.run(op::CutBox{frame, box.size, box.left, box.top, box.firstSlice}) : Frame();
  };
  picture = {cut(whole.cells), cut(whole.nuclei), whole.leastSpan};
  corner = {1.0 * left, 1.0 * top, 1.0 * first * all.zStep};
}

double widthOfCellsAround(Worker& worker, const Frame& weights, const CellPicture& volume, Point middle,
                          const FindingSettings& settings) {
  constexpr double cellsAlong = 6;
  FoundCells found =
      findCells(worker, weights, VolumePart(worker, volume, middle, cellsAlong * settings.diameter).picture, settings);
  const std::vector<op::ShapeSums> shapes = shapesOf(worker, worker.run(op::IndexCells{found.labels}));
  for (std::size_t rank = 1; rank < shapes.size(); ++rank) {
    // Seen along z, a ball has the second moments of a disk with 4/5 of its area.
    const Ellipse seen(shapes[rank]);
    found.cells[rank - 1].area = 1.25 * areaOfDisk(std::sqrt(seen.major * seen.minor));
  }
  return diameterOf(found.cells);
}

}  // namespace cellreel
