#pragma once

#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

// The median of a square of up to 31 × 31, found from its highest bit down. The tile is held as one bit plane for each
// bit of a pixel, so a row of the window is one word, and counting its candidates is one instruction.
namespace cellreel::gpu {

template <class T>
__device__ u32 keyOf(T value) {
  return std::is_same_v<T, float> ? orderedKey(value) : static_cast<u32>(value);
}

template <class T>
__device__ T valueOfKey(u32 key) {
  return std::is_same_v<T, float> ? static_cast<T>(fromOrderedKey(key)) : static_cast<T>(key);
}

constexpr int slicedWarps = 8;
constexpr int slicedSide = warpLanes;

/// `Rows` is at least the window's side.
template <class T, int Rows>
__global__ void __launch_bounds__(slicedWarps* warpLanes)
    sliceMedians(View<const T> in, int radius, int bandTop, View<T> out) {
  constexpr int bits = 8 * sizeof(T);
  __shared__ uint2 planes[bits][slicedSide + Rows];
  const int x = gridX();
  const int top = bandTop + blockY() * slicedSide;
  for (int row = threadY(); row < slicedSide + Rows; row += slicedWarps) {
    const u32 left = keyOf(in.nearest(x - radius, top + row - radius));
    const u32 right = keyOf(in.nearest(x - radius + warpLanes, top + row - radius));
#pragma unroll
    for (int bit = 0; bit < bits; ++bit) {
      const uint2 plane{__ballot_sync(wholeWarp, left >> bit & 1U), __ballot_sync(wholeWarp, right >> bit & 1U)};
      if (threadX() == 0) planes[bit][row] = plane;
    }
  }
  __syncthreads();

  const int side = 2 * radius + 1;
  for (int y = threadY(); y < slicedSide && out.size.contains(x, top + y); y += slicedWarps) {
    u32 candidates[Rows];
#pragma unroll
    for (int row = 0; row < Rows; ++row) candidates[row] = row < side ? (1U << side) - 1 : 0;
    int lower = side * side / 2;
    u32 median = 0;
#pragma unroll 1
    for (int bit = bits - 1; bit >= 0; --bit) {
      u32 zeros[Rows];
      int count = 0;
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        const uint2 plane = planes[bit][y + row];
        zeros[row] = candidates[row] & ~__funnelshift_r(plane.x, plane.y, threadX());
        count += __popc(zeros[row]);
      }
      const u32 isOne = count <= lower ? ~0U : 0;
      lower -= count & isOne;
      median = 2 * median - isOne;
#pragma unroll
      for (int row = 0; row < Rows; ++row) candidates[row] = zeros[row] ^ (candidates[row] & isOne);
    }
    out(x, top + y) = valueOfKey<T>(median);
  }
}

template <class T>
void slicedMedian(GpuWorker& worker, View<const T> in, int radius, View<T> out) {
  const int side = 2 * radius + 1;
  const auto kernel = side <= 5    ? sliceMedians<T, 5>
                      : side <= 9  ? sliceMedians<T, 9>
                      : side <= 15 ? sliceMedians<T, 15>
                                   : sliceMedians<T, 31>;
  worker.forEachBand(out.size, 160.0 * sizeof(T) * side, slicedSide, [&](int top, int rows) {
    worker.launch(kernel, {blocksOver({out.size.width, rows}, {slicedSide, slicedSide}), {warpLanes, slicedWarps}}, in,
                  radius, top, out);
  });
}

}  // namespace cellreel::gpu
