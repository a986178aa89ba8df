#pragma once

#include <cuda_fp16.h>

#include "core/compute/ops/filter_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

// Local ranks for wide windows. A block sorts the 16 × 16 centres of its tile, and finds the place of each pixel around
// them in that order once, where counting would compare it with every centre. Most pixels lie in the windows of whole
// columns or rows of centres, so they go into a histogram for each. Only the corners are still compared one by one.
namespace cellreel::gpu {

class RankTile {
 public:
  static constexpr int side = 16;
  static constexpr int centres = side * side;
  /// This many pixels at each end of a window's row are not shared by all centres.
  static constexpr int rim = side - 1;

  /// Every thread calls each step, with a barrier between steps.
  __device__ void sortCentres(int own) {
    const int thread = threadY() * side + threadX();
#pragma unroll
    for (int length = 2; length <= centres; length *= 2)
#pragma unroll
      for (int gap = length / 2; gap > 0; gap /= 2) {
        const int other = exchange(own, thread, gap);
        own = ((thread & length) == 0) == ((thread & gap) == 0) ? lesser(own, other) : greater(own, other);
      }
    // In the order of a heap, a warp's searches meet in few banks. The highest centre takes the unused first node.
    tree_[thread == centres - 1 ? 0 : (centres + thread + 1) >> __ffs(thread + 1)] = own;
    for (int index = thread; index < side * tallyStride; index += centres) tallies_[index] = 0;
  }

  /// `left` and `top` are the corner of the first centre's window.
  __device__ void tally(View<const u16> in, int left, int top, int window) {
    const int highest = tree_[0];
    for (int y = threadY(); y < window + rim; y += side) {
      const u16* row = in.row(clamped(top + y, 0, in.size.height - 1));
      const bool sharedRow = y >= rim && y < window;
#pragma unroll 5
      for (int x = threadX(); x < window + rim; x += side) {
        const int value = __ldg(row + clamped(left + x, 0, in.size.width - 1));
        const int slot = slotOf(value);
        const int along = sharedRow ? x : y;
        const u32 one = sharedRow ? 1U : 1U << 16U;
        if (!sharedRow && (x < rim || x >= window)) {
          __half2* pair = &corners_[y < rim ? y : y - window + rim][1 + (x < rim ? x : x - window + rim)];
          pair[0].x = pair[-1].y = __int2half_rn(value <= highest ? slot : tallyStride);
        } else if (value <= highest) {
          atomicAdd(&tallies_[(along < window ? 0 : along - window + 1) * tallyStride + slot], one);
          if (along < rim) atomicSub(&tallies_[(along + 1) * tallyStride + slot], one);
        }
      }
    }
  }

  __device__ void accumulate() {
    u32* run = &tallies_[threadY() * tallyStride + threadX() * (side + 1)];
    u32 sums[side];
#pragma unroll
    for (int i = 0; i < side; ++i) sums[i] = run[i] + (i > 0 ? sums[i - 1] : 0);
    u32 upToHere = sums[side - 1];
#pragma unroll
    for (int gap = 1; gap < side; gap *= 2) {
      const u32 earlier = __shfl_up_sync(wholeWarp, upToHere, gap, side);
      upToHere += threadX() >= gap ? earlier : 0;
    }
#pragma unroll
    for (int i = 0; i < side; ++i) run[i] = sums[i] + upToHere - sums[side - 1];
  }

  __device__ u32 countUpTo(int own) const {
    const int slot = slotOf(own);
    u32 byColumn = 0;
    u32 byRow = 0;
#pragma unroll
    for (int step = 0; step < side; ++step) {
      const u32 change = tallies_[step * tallyStride + slot];
      byColumn += step <= threadX() ? change : 0;
      byRow += step <= threadY() ? change : 0;
    }
    const __half2 ceiling = __half2half2(__int2half_rn(slot + 1));
    __half2 inPairs{};
    __half2 inLastPairs{};  // their second pixel lies outside the window
#pragma unroll
    for (int y = 0; y < rim; ++y)
#pragma unroll
      for (int x = 0; x < rim; x += 2)
        (x + 1 < rim ? inPairs : inLastPairs) += __hsub2_sat(ceiling, corners_[threadY() + y][1 + threadX() + x]);
    return (byColumn & 0xFFFFU) + (byRow >> 16U) + __half2int_rn(inPairs.x + inPairs.y + inLastPairs.x);
  }

 private:
  static constexpr int tallyStride = centres + side;  // a gap after every 16 spreads the runs over the banks

  __device__ int exchange(int own, int thread, int gap) {
    if (gap < warpLanes) return __shfl_xor_sync(wholeWarp, own, gap);
    tree_[thread] = own;
    __syncthreads();
    const int other = tree_[thread ^ gap];
    __syncthreads();
    return other;
  }

  /// From the number of centres below `value`.
  __device__ int slotOf(int value) const {
    u32 node = 1;  // each step shifts in the sign of a difference
#pragma unroll
    for (int level = 1; level < centres; level *= 2) node = __funnelshift_l(tree_[node] - value, node, 1);
    return node - centres + (node - centres) / side;
  }

  u16 tree_[centres];
  /// Row n holds how the histogram changes from centre n - 1 to n: across in the low halves, and down in the high ones.
  u32 tallies_[side * tallyStride];
  /// The slots of the pixels around the tile, without the rows and columns that all windows share. Each is paired with
  /// the next, so that one load and one instruction compare two.
  __half2 corners_[2 * rim][3 * side];
};

}  // namespace cellreel::gpu
