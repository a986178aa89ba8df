#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int jointThreads = 256;

/// Each row of blocks serves one map.
__global__ void countPairs(const op::ReferenceSample* samples, int count, op::BinnedImage moving,
                           const op::PixelMap* maps, u32* tables) {
  __shared__ u32 counts[op::jointBins];
  for (int bin = threadX(); bin < op::jointBins; bin += jointThreads) counts[bin] = 0;
  __syncthreads();
  const op::PixelMap map = maps[blockY()];
  for (int index = gridX(); index < count; index += static_cast<int>(gridDim.x) * jointThreads)
    op::JointHistograms::count(samples[index], map, moving,
                               [&](u32 bin, u32 weight) { atomicAdd(&counts[bin], weight); });
  __syncthreads();
  for (int bin = threadX(); bin < op::jointBins; bin += jointThreads)
    if (counts[bin] > 0) atomicAdd(&tables[blockY() * op::jointBins + bin], counts[bin]);
}

}  // namespace

Frame jointHistograms(GpuWorker& worker, const op::JointHistograms& op) {
  Frame table = worker.allocateTable<u32>(op.mapCount() * op::jointBins);
  const int blocks = lesser(divideUp(op.sampleCount(), 4 * jointThreads), worker.multiprocessors());
  worker.launch(countPairs, {{blocks, op.mapCount()}, {jointThreads, 1}}, op.samples.data<const op::ReferenceSample>(),
                op.sampleCount(), op.moving, op.maps.data<const op::PixelMap>(), table.data<u32>());
  return table;
}

}  // namespace cellreel::gpu
