#include <cub/block/block_scan.cuh>

#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int digits = 256;
constexpr int warpsPerBlock = 8;
/// Up to here a warp is quicker than a block.
constexpr u32 longestShortRun = 2048;

template <class Join>
__device__ u32 overWarp(u32 value, Join join) {
  for (int gap = warpLanes / 2; gap > 0; gap /= 2) value = join(value, __shfl_xor_sync(wholeWarp, value, gap));
  return value;
}

/// One warp for each short run. It settles the lower middle key bit by bit, where the keys differ at all. Long runs are
/// only listed, after their count.
__global__ void selectShortMedians(const u32* allKeys, const u32* ends, int runs, float* medians, u32* longRuns) {
  const int run = blockX() * warpsPerBlock + threadY();
  if (run >= runs) return;
  const u32* keys = allKeys + ends[run];
  const u32 count = ends[run + 1] - ends[run];
  if (count > longestShortRun && threadX() == 0) longRuns[1 + atomicAdd(longRuns, 1U)] = run;
  if (count > longestShortRun || count == 0) return;
  const auto fold = [&](u32 start, auto join, auto valueOf) {
#pragma unroll 4
    for (u32 index = threadX(); index < count; index += warpLanes) start = join(start, valueOf(keys[index]));
    return overWarp(start, join);
  };
  const auto sum = [](u32 a, u32 b) { return a + b; };
  const auto either = [](u32 a, u32 b) { return a | b; };
  const auto least = [](u32 a, u32 b) { return lesser(a, b); };

  const u32 first = keys[0];
  u32 open = fold(0, either, [&](u32 key) { return key ^ first; });
  u32 lower = first & ~open;
  for (; open != 0; open ^= 1U << highestBit(open)) {
    const u32 trial = lower | 1U << highestBit(open);
    if (fold(0, sum, [&](u32 key) { return key < trial ? 1U : 0U; }) <= (count - 1) / 2) lower = trial;
  }
  const bool twoKeys = fold(0, sum, [&](u32 key) { return key <= lower ? 1U : 0U; }) <= count / 2;
  const u32 upper = twoKeys ? fold(~0U, least, [&](u32 key) { return key > lower ? key : ~0U; }) : lower;
  if (threadX() == 0) medians[run + 1] = op::MedianOfRuns::between(lower, upper);
}

/// A whole block, with one thread for each value of a byte. It settles the lower middle key byte by byte.
__device__ void selectLongMedian(const u32* keys, u32 count, float& median) {
  using Scan = cub::BlockScan<u32, digits>;
  __shared__ Scan::TempStorage scanning;
  __shared__ u32 counts[digits];
  __shared__ u32 lower;
  __shared__ u32 place;
  __shared__ u32 equal;
  __shared__ u32 upper;

  if (threadX() == 0) {
    lower = 0;
    place = (count - 1) / 2;
    upper = ~0U;
  }
  for (int shift = 24; shift >= 0; shift -= 8) {
    counts[threadX()] = 0;
    __syncthreads();
    const u32 settled = lower;
    const u32 wanted = place;
#pragma unroll 8
    for (u32 index = threadX(); index < count; index += digits)
      if (const u32 rest = (keys[index] ^ settled) >> shift; rest < digits) atomicAdd(&counts[rest], 1U);
    __syncthreads();
    const u32 own = counts[threadX()];
    u32 below = 0;
    Scan(scanning).ExclusiveSum(own, below);
    if (below <= wanted && wanted < below + own) {
      lower = settled | static_cast<u32>(threadX()) << shift;
      place = wanted - below;
      equal = own;
    }
    __syncthreads();
  }

  const bool twoKeys = count % 2 == 0 && place + 1 == equal;
  u32 next = ~0U;
  for (u32 index = threadX(); twoKeys && index < count; index += digits)
    if (keys[index] > lower) next = lesser(next, keys[index]);
  atomicMin(&upper, next);
  __syncthreads();
  if (threadX() == 0) median = op::MedianOfRuns::between(lower, twoKeys ? upper : lower);
  __syncthreads();
}

__global__ void __launch_bounds__(digits)
    selectLongMedians(const u32* keys, const u32* ends, const u32* longRuns, float* medians) {
  for (u32 index = blockIdx.x; index < longRuns[0]; index += gridDim.x) {
    const u32 run = longRuns[1 + index];
    selectLongMedian(keys + ends[run], ends[run + 1] - ends[run], medians[run + 1]);
  }
}

}  // namespace

Frame medianOfRuns(GpuWorker& worker, const op::MedianOfRuns& op) {
  const int runs = op.ends.width() - 1;
  Frame table = worker.allocateTable<float>(runs + 1);
  if (runs == 0) return table;
  const Frame longRuns = worker.allocateTable<u32>(1 + static_cast<int>(op.keys.size().pixels() / longestShortRun));
  const auto* keys = op.keys.data<const u32>();
  const auto* ends = op.ends.data<const u32>();
  worker.launch(selectShortMedians, {{divideUp(runs, warpsPerBlock), 1}, {warpLanes, warpsPerBlock}}, keys, ends, runs,
                table.data<float>(), longRuns.data<u32>());
  worker.launch(selectLongMedians, {{lesser(runs, 8 * worker.multiprocessors()), 1}, {digits, 1}}, keys, ends,
                longRuns.data<const u32>(), table.data<float>());
  return table;
}

}  // namespace cellreel::gpu
