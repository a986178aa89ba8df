#pragma once

#include <cuda_fp16.h>

#include <cub/block/block_scan.cuh>

#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

// Local ranks for wide windows. A block orders the levels of the 16 × 16 centres of its tile, and finds the place of
// each pixel around them in that order once, where counting would compare it with every centre. Most pixels lie in the
// windows of whole columns or rows of centres, so they go into a histogram for each. Only the corners are still
// compared one by one.
namespace cellreel::gpu {

class RankTile {
 public:
  static constexpr int side = 16;
  static constexpr int centres = side * side;
  /// This many pixels at each end of a window's row are not shared by all centres.
  static constexpr int rim = side - 1;

  /// Every thread calls each step, with a barrier between steps.
  __device__ void clear() {
    const int thread = threadY() * side + threadX();
    for (int index = thread; index < levelWords / 4; index += centres) reinterpret_cast<uint4*>(isCentre_)[index] = {};
    for (int index = thread; index < side * tallyStride / 4; index += centres)
      reinterpret_cast<uint4*>(tallies_)[index] = {};
  }

  __device__ void markCentre(int own) { atomicOr(&isCentre_[own / 32], 1U << (own % 32)); }

  __device__ void countCentres() {
    constexpr int words = levelWords / centres;
    const int first = (threadY() * side + threadX()) * words;
    int counts[words];
#pragma unroll
    for (int word = 0; word < words; ++word) counts[word] = __popc(isCentre_[first + word]);
    int levels = 0;
    Scan(scanning_).ExclusiveSum(counts, counts, levels);
#pragma unroll
    for (int word = 0; word < words; ++word) centresBefore_[first + word] = counts[word];
    if (first == 0) slots_ = levels;
  }

  /// `levelAt` counts from the corner of the first centre's window.
  template <class LevelAt>
  __device__ void tally(const LevelAt& levelAt, int window) {
    const int slots = slots_;
    const auto slotAt = [&](int x, int y) { return slotOf(levelAt(x, y)); };
    // In one instruction with its test, which the compiler would turn into a branch.
    const auto add = [&, first = static_cast<u32>(__cvta_generic_to_shared(tallies_))](int line, int slot, u32 amount) {
      asm volatile("{.reg .pred p; setp.lt.s32 p, %2, %3; @p red.shared.add.u32 [%0], %1;}" ::"r"(
                       first + 4 * (line * tallyStride + spread(slot))),
                   "r"(amount), "r"(slot), "r"(slots));
    };
    const int x = threadX();
    const int y = threadY();
    for (int along = rim + y; along < window; along += side) {
#pragma unroll 3
      for (int across = rim + x; across < window; across += side) add(rim, slotAt(across, along), 1);
      if (x == rim) continue;
      const int before = slotAt(x, along);
      const int after = slotAt(window + x, along);
      add(x, before, 1U);
      add(x, after, 1U << 8U);
    }
    if (y == rim) return;
#pragma unroll 3
    for (int along = rim + x; along < window; along += side) {
      const int above = slotAt(along, y);
      const int below = slotAt(along, window + y);
      add(y, above, 1U << 16U);
      add(y, below, 1U << 24U);
    }
    if (x == rim) return;
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      __half2* pair = &corners_[y + corner / 2 * rim][1 + x + corner % 2 * rim];
      pair[0].x = pair[-1].y = __int2half_rn(slotAt(x + corner % 2 * window, y + corner / 2 * window));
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
    u32 count = tallies_[rim * tallyStride + spread(slot)];
#pragma unroll
    for (int line = 0; line < rim; ++line) {
      const u32 withinWindow = (line >= threadX() ? 1U : 1U << 8U) | (line >= threadY() ? 1U << 16U : 1U << 24U);
      count = __dp4a(tallies_[line * tallyStride + spread(slot)], withinWindow, count);
    }
    const __half2 ceiling = __half2half2(__int2half_rn(slot + 1));
    __half2 inPairs{};
    __half2 inLastPairs{};  // their second pixel lies outside the window
#pragma unroll
    for (int y = 0; y < rim; ++y)
#pragma unroll
      for (int x = 0; x < rim; x += 2)
        (x + 1 < rim ? inPairs : inLastPairs) += __hsub2_sat(ceiling, corners_[threadY() + y][1 + threadX() + x]);
    return count + __half2int_rn(inPairs.x + inPairs.y + inLastPairs.x);
  }

 private:
  static constexpr int levelWords = 65536 / 32;
  static constexpr int tallyStride = centres + side;
  using Scan = cub::BlockScan<int, side, cub::BLOCK_SCAN_WARP_SCANS, side>;

  /// How many of the centres' levels lie below `value`.
  __device__ int slotOf(u32 value) const {
    return centresBefore_[value / 32] + __popc(isCentre_[value / 32] & ~(~0U << (value % 32)));
  }
  /// A gap after every 16 slots spreads the threads' runs over the banks.
  __device__ static u32 spread(u32 slot) { return slot + slot / side; }

  /// A bit for each level, and how many are set before each word.
  alignas(uint4) u32 isCentre_[levelWords];
  alignas(uint4) u16 centresBefore_[levelWords];
  /// Row n holds a byte for each of the nth column before and after the shared ones, and the nth row above and below
  /// them. None has over 255 pixels. The last row counts the pixels that all windows share.
  alignas(uint4) u32 tallies_[side * tallyStride];
  Scan::TempStorage scanning_;
  int slots_;
  /// The slots of the pixels around the tile, without the rows and columns that all windows share. Each is paired with
  /// the next, so that one load and one instruction compare two.
  __half2 corners_[2 * rim][3 * side];
};

}  // namespace cellreel::gpu
