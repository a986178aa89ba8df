#include <array>

#include "core/compute/cpu/kernels.hpp"

namespace cellreel::cpu {

Frame jointHistograms(CpuWorker& worker, const op::JointHistograms& op) {
  constexpr int samplesPerTask = 16384;
  Frame table = worker.allocateTable<u32>(op.mapCount() * op::jointBins);
  const auto* samples = op.samples.data<const op::ReferenceSample>();
  worker.forEachTile({op.sampleCount(), op.mapCount()}, {samplesPerTask, 1}, [&](Tile task) {
    const op::PixelMap map = op.maps.data<const op::PixelMap>()[task.top];
    const op::BinnedImage moving = op.moving;
    std::array<u32, op::jointBins> counts{};
    for (int index = task.left; index < task.left + task.width; ++index)
      op::JointHistograms::count(samples[index], map, moving, [&](u32 bin, u32 weight) { counts[bin] += weight; });
    for (int bin = 0; bin < op::jointBins; ++bin)
      if (counts[bin] > 0) addAtomically(table.data<u32>() + task.top * op::jointBins + bin, counts[bin]);
  });
  return table;
}

}  // namespace cellreel::cpu
