#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int ownPixels = 8;

/// Filters a thread's pixels of one line, sliding the taps before and after them through registers. `valueAt` counts
/// from the first of them.
template <class ValueAt>
__device__ __forceinline__ void filterAlong(const ValueAt& valueAt, const float* __restrict__ weights, int radius,
                                            float (&results)[ownPixels]) {
  float centres[ownPixels];
  float before[ownPixels];
  float after[ownPixels];
  float sums[ownPixels] = {};
#pragma unroll
  for (int i = 0; i < ownPixels; ++i) centres[i] = before[i] = after[i] = valueAt(i);
#pragma unroll 8
  for (int k = 1; k <= radius; ++k) {
#pragma unroll
    for (int i = 1; i < ownPixels; ++i) {
      before[ownPixels - i] = before[ownPixels - i - 1];
      after[i - 1] = after[i];
    }
    before[0] = valueAt(-k);
    after[ownPixels - 1] = valueAt(ownPixels - 1 + k);
#pragma unroll
    for (int i = 0; i < ownPixels; ++i)
      sums[i] = fmaf(weights[k - 1], (before[i] - centres[i]) + (after[i] - centres[i]), sums[i]);
  }
#pragma unroll
  for (int i = 0; i < ownPixels; ++i) results[i] = centres[i] + sums[i];
}

constexpr int runLength = warpLanes * ownPixels;
constexpr int runsTogether = 4;

/// A gap after each thread's pixels spreads them over the banks.
CELLREEL_PORTABLE constexpr int spread(int place) {
  return place + (place >> 3);
}

/// Each warp filters one run of a row from shared memory. The frames are flat.
template <class T>
__global__ void convolveRows(View<const T> in, const float* __restrict__ weights, int radius, View<float> out) {
  extern __shared__ float lines[];
  const int left = blockY() * runLength;
  const int y = blockX() * static_cast<int>(blockDim.y) + threadY();
  if (y >= in.size.height) return;
  float* line = lines + threadY() * spread(runLength + 2 * radius);
  const T* row = in.row(y);
#pragma unroll 5
  for (int x = threadX(); x < runLength + 2 * radius; x += warpLanes)
    line[spread(x)] = static_cast<float>(__ldg(row + clamped(left + x - radius, 0, in.size.width - 1)));
  __syncwarp();
  float* own = line + spread(threadX() * ownPixels);
  float results[ownPixels];
  filterAlong([&](int step) { return own[spread(radius + step)]; }, weights, radius, results);
  __syncwarp();
#pragma unroll
  for (int i = 0; i < ownPixels; ++i) own[i] = results[i];
  __syncwarp();
#pragma unroll
  for (int x = 0; x < runLength; x += warpLanes)
    if (left + x + threadX() < out.size.width) out(left + x + threadX(), y) = line[spread(x + threadX())];
}

__global__ void convolveColumns(View<const float> in, const float* __restrict__ weights, int radius, View<float> out) {
  const int x = gridX();
  const int top = gridY() * ownPixels;
  if (x >= out.size.width || top >= out.size.height) return;
  const float* column = &in(x, 0, blockZ());
  const auto stride = static_cast<u32>(in.size.width);
  float results[ownPixels];
  filterAlong(
      [&](int step) {
        return __ldg(column + u64{stride} * static_cast<u32>(clamped(top + step, 0, in.size.height - 1)));
      },
      weights, radius, results);
#pragma unroll
  for (int i = 0; i < ownPixels; ++i)
    if (top + i < out.size.height) out(x, top + i, blockZ()) = results[i];
}

}  // namespace

Frame separable(GpuWorker& worker, const op::Separable& op) {
  const Size size = op.input.size();
  const auto radius = static_cast<int>(op.weights.size());
  const Frame weights = radius > 0 ? worker.uploadTable(op.weights) : Frame();
  Frame rows = worker.allocate(size, PixelType::F32);
  Frame result = worker.allocate(size, PixelType::F32);
  const std::size_t lineBytes = spread(runLength + 2 * radius) * sizeof(float);
  constexpr std::size_t usualSharedBytes = 48U << 10U;
  const int runs = runsTogether * lineBytes <= usualSharedBytes ? runsTogether : 1;
  visitPixelType(op.input.type(), [&]<class T>(T) {
    worker.launch(convolveRows<T>,
                  {{divideUp(size.rows(), runs), divideUp(size.width, runLength)}, {warpLanes, runs}, runs * lineBytes},
                  op.input.stacked().view<const T>(), weights.data<const float>(), radius,
                  rows.stacked().view<float>());
  });
  worker.launch(convolveColumns, {blocksOver(size, {warpLanes, 4 * ownPixels}), {warpLanes, 4}},
                rows.view<const float>(), weights.data<const float>(), radius, result.view<float>());
  if (op.depthWeights.empty()) return result;
  // With each slice as one long row, the way through the slices is a column.
  const Size slicesAsRows{static_cast<int>(size.slice().pixels()), size.depth};
  const Frame depthWeights = worker.uploadTable(op.depthWeights);
  worker.launch(convolveColumns, {blocksOver(slicesAsRows, {warpLanes, 4 * ownPixels}), {warpLanes, 4}},
                View<const float>{result.data<float>(), slicesAsRows}, depthWeights.data<const float>(),
                static_cast<int>(op.depthWeights.size()), View<float>{rows.data<float>(), slicesAsRows});
  return rows;
}

}  // namespace cellreel::gpu
