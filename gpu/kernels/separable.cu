#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int runLength = 256;

/// Each block filters one run of a row from shared memory.
__global__ void convolveRows(FloatView in, const float* __restrict__ weights, int radius, View<float> out) {
  extern __shared__ float line[];
  in = in.slice(blockZ());
  const int left = blockX() * runLength;
  for (int x = threadX(); x < runLength + 2 * radius; x += runLength) line[x] = in.nearest(left + x - radius, blockY());
  __syncthreads();
  const float* at = line + radius + threadX();
  const float centre = *at;
  float sum = 0;
  for (int k = 1; k <= radius; ++k) sum = fmaf(weights[k - 1], (at[-k] - centre) + (at[k] - centre), sum);
  if (gridX() < out.size.width) out(gridX(), blockY(), blockZ()) = centre + sum;
}

constexpr int columnRows = 8;

/// Each thread filters eight pixels of a column, sliding the taps above and below them through registers.
__global__ void convolveColumns(View<const float> in, const float* __restrict__ weights, int radius, View<float> out) {
  const int x = gridX();
  const int top = gridY() * columnRows;
  if (!out.size.contains(x, top)) return;
  in = in.slice(blockZ());
  out = out.slice(blockZ());
  float centres[columnRows];
  float above[columnRows];
  float below[columnRows];
  float sums[columnRows] = {};
#pragma unroll
  for (int i = 0; i < columnRows; ++i) centres[i] = above[i] = below[i] = in.nearest(x, top + i);
#pragma unroll 8
  for (int k = 1; k <= radius; ++k) {
#pragma unroll
    for (int i = 1; i < columnRows; ++i) {
      above[columnRows - i] = above[columnRows - i - 1];
      below[i - 1] = below[i];
    }
    above[0] = in(x, greater(top - k, 0));
    below[columnRows - 1] = in(x, lesser(top + columnRows - 1 + k, in.size.height - 1));
#pragma unroll
    for (int i = 0; i < columnRows; ++i)
      sums[i] = fmaf(weights[k - 1], (above[i] - centres[i]) + (below[i] - centres[i]), sums[i]);
  }
#pragma unroll
  for (int i = 0; i < columnRows; ++i)
    if (top + i < out.size.height) out(x, top + i) = centres[i] + sums[i];
}

}  // namespace

Frame separable(GpuWorker& worker, const op::Separable& op) {
  const Size size = op.input.size();
  const auto radius = static_cast<int>(op.weights.size());
  const Frame weights = radius > 0 ? worker.uploadTable(op.weights) : Frame();
  Frame rows = worker.allocate(size, PixelType::F32);
  Frame result = worker.allocate(size, PixelType::F32);
  worker.launch(convolveRows,
                {blocksOver(size, {runLength, 1}), {runLength, 1}, (runLength + 2 * radius) * sizeof(float)},
                op.input.floats(), weights.data<const float>(), radius, rows.view<float>());
  worker.launch(convolveColumns, {blocksOver(size, {warpLanes, 4 * columnRows}), {warpLanes, 4}},
                rows.view<const float>(), weights.data<const float>(), radius, result.view<float>());
  if (op.depthWeights.empty()) return result;
  // With each slice as one long row, the way through the slices is a column.
  const Size slicesAsRows{static_cast<int>(size.slice().pixels()), size.depth};
  const Frame depthWeights = worker.uploadTable(op.depthWeights);
  worker.launch(convolveColumns, {blocksOver(slicesAsRows, {warpLanes, 4 * columnRows}), {warpLanes, 4}},
                View<const float>{result.data<float>(), slicesAsRows}, depthWeights.data<const float>(),
                static_cast<int>(op.depthWeights.size()), View<float>{rows.data<float>(), slicesAsRows});
  return rows;
}

}  // namespace cellreel::gpu
