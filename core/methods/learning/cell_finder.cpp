#include "core/methods/learning/cell_finder.hpp"

#include "core/base/disk.hpp"
#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/shape_ops.hpp"
#include "core/methods/learning/network.hpp"
#include "core/methods/learning/volume_finder.hpp"

namespace cellreel {
namespace {

/// A stretch of one axis: a tile's at the working scale, and the part of the frame that takes its result.
struct Stretch {
  int first = 0;
  int length = 0;
  int firstOwned = 0;
  int owned = 0;
};

std::vector<Stretch> stretchesOver(int frameLength, int workingLength, double scale, int largestTile) {
  // The network sees 120 pixels far, and a cell's middle lies some way from its rim.
  constexpr int margin = 192;
  if (workingLength <= largestTile) return {{0, workingLength, 0, frameLength}};
  // The outer tiles have a margin on one side only.
  const int count = divideUp(workingLength - 2 * margin, largestTile - 2 * margin);
  const int core = divideUp(divideUp(workingLength - 2 * margin, count), networkGrain) * networkGrain;
  const auto inFrame = [&](int working) { return lesser(frameLength, static_cast<int>(std::ceil(working / scale))); };
  std::vector<Stretch> stretches;
  for (int index = 0; index < count; ++index) {
    const int first = index * core;
    const int firstOwned = index == 0 ? 0 : inFrame(first + margin);
    const int end = index + 1 == count ? frameLength : inFrame(first + margin + core);
    stretches.push_back({first, lesser(workingLength - first, core + 2 * margin), firstOwned, end - firstOwned});
  }
  return stretches;
}

op::Sinks findSinks(Worker& worker, const Frame& weights, const WorkingPlane& cells, const WorkingPlane& nuclei,
                    Size size, const FindingSettings& settings, float leastForeground) {
  const double scale = workingScaleFor(settings.diameter, size);
  const Size working = workingSizeOf(size, scale);

  op::Sinks sinks{worker.allocate(size, PixelType::U32), worker.allocate(size, PixelType::U16),
                  worker.allocate({divideUp(working.width, 2), divideUp(working.height, 2)}, PixelType::U32)};
  worker.clear(sinks.reached);

  // A GPU computes in halves, so it has room for twice the pixels.
  const int side = weights.memory() == Memory::Device ? settings.largestTile * 7 / 5 / networkGrain * networkGrain
                                                      : settings.largestTile;
  for (const Stretch& rows : stretchesOver(size.height, working.height, scale, side))
    for (const Stretch& columns : stretchesOver(size.width, working.width, scale, side)) {
      const op::Box tile{columns.first, rows.first, {columns.length, rows.length}};
      const op::Box owned{columns.firstOwned, rows.firstOwned, {columns.owned, rows.owned}};
      const op::Tensor outputs = runNetwork(
          worker, weights,
          worker.run(op::ToBlocks{cells.plane, nuclei.plane, {tile.left, tile.top, paddedForNetwork(tile.size)}}));
      const Frame ends = worker.run(op::FollowVectors{outputs, tile.size});
      worker.run(op::CollectSinks{outputs, ends, tile, owned, scaledBy(scale), leastForeground, sinks});
    }
  return sinks;
}

}  // namespace

FoundCells findCells(Worker& worker, const Frame& weights, const CellPicture& picture,
                     const FindingSettings& settings) {
  const Size size = picture.cells.size();
  const double scale =
      size.isVolume() ? volumeScaleFor(settings.diameter, size) : workingScaleFor(settings.diameter, size);
  const WorkingPlane cells(worker, picture.cells, scale, picture.leastSpan);
  const WorkingPlane nuclei(worker, picture.nuclei, scale, 0);
  const auto leastForeground = static_cast<float>(std::lerp(2.0, -2.6, settings.sensitivity));
  const op::Sinks sinks = size.isVolume() ? findVolumeSinks(worker, weights, cells, nuclei, settings, leastForeground)
                                          : findSinks(worker, weights, cells, nuclei, size, settings, leastForeground);
  // The pixels of one cell end up near each other, but not all in one place.
  Frame middles = worker.run(op::Convert{sinks.reached, PixelType::U8});
  if (!size.isVolume()) middles = worker.run(op::ExtremeUnder{middles, 1, {}, true});
  const op::Cells candidates =
      worker.run(op::IndexCells{worker.run(op::LabelBySink{sinks.ofPixels, worker.run(op::LabelComponents{middles})})});

  // In noise, a speck cannot be told from chance.
  const double smallestShare = cells.mostlyNoise ? 0.2 : 0.05;
  const double usualArea =
      size.isVolume() ? volumeOfBall(settings.diameter) / size.zStep : areaOfDisk(settings.diameter);
  const double leastConfidence = std::lerp(0.85, 0.2, settings.sensitivity);
  FoundCells found;
  std::vector<u32> numbers;
  for (const op::IntensitySums& sums :
       worker.readTable<op::IntensitySums>(worker.run(op::SumIntensities{candidates, sinks.confidence}))) {
    const FoundCell cell{1.0 * sums.count, sums.sum() / sums.count / op::Sinks::fullConfidence};
    const bool kept = cell.area >= smallestShare * usualArea && cell.confidence >= leastConfidence;
    if (kept) found.cells.push_back(cell);
    numbers.push_back(kept ? found.cells.size() : 0);
  }
  // With no cell to set the contrast, debris looks as bright as cells do.
  constexpr double debrisShare = 0.1;
  if (std::ranges::all_of(found.cells, [&](const FoundCell& cell) { return cell.area < debrisShare * usualArea; })) {
    found.cells.clear();
    std::ranges::fill(numbers, 0);
  }
  found.labels = worker.run(op::Relabel{candidates, worker.uploadTable(numbers)});
  return found;
}

std::size_t networkBytesFor(Size size, double diameter) {
  // Three tensors of the first level, in floats, and one of the second.
  constexpr std::size_t bytesPerPixel = 112;
  constexpr std::size_t weightBytes = std::size_t{16} << 20U;
  if (size.isVolume())
    return weightBytes + bytesPerPixel * sectionPixelsAtOnce(size, diameter) + verdictBytesFor(size, diameter);
  const Size working = workingSizeOf(size, workingScaleFor(diameter, size));
  const int side = FindingSettings().largestTile;
  const Size tile = paddedForNetwork({lesser(working.width, side), lesser(working.height, side)});
  // The sinks and their groups lie on a grid of half the working scale.
  return weightBytes + bytesPerPixel * tile.pixels() + 4 * working.pixels();
}

}  // namespace cellreel
