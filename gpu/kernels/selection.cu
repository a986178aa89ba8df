#include <cub/block/block_scan.cuh>

#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int digits = 256;
constexpr int warpsPerBlock = 8;
/// Up to here a warp is quicker than a block.
constexpr u32 longestShortRun = 1024;

/// Beyond this, several blocks share a run.
constexpr u32 longestOwnRun = 1U << 15U;
constexpr int bytesOfAKey = 4;

/// What the blocks that share one run have found. A round counts one byte, and the last looks for the next key.
struct Team {
  u32 run;
  u32 partsTaken[bytesOfAKey + 1];
  u32 partsDone[bytesOfAKey + 1];
  u32 invertedNext;
  u32 counts[bytesOfAKey][digits];
};

/// The runs that are too long for a warp.
struct LongRuns {
  /// Of the two lists.
  u32* lengths;
  u32* own;
  Team* shared;

  /// By a whole warp.
  __device__ void list(u32 run, u32 count) const {
    const bool isShared = count > longestOwnRun;
    const u32 place = __shfl_sync(wholeWarp, threadX() == 0 ? atomicAdd(&lengths[isShared ? 1 : 0], 1U) : 0, 0);
    if (!isShared) own[place] = run;
    for (u32 word = threadX(); isShared && word < sizeof(Team) / sizeof(u32); word += warpLanes)
      reinterpret_cast<u32*>(shared + place)[word] = word == 0 ? run : 0;
  }
};

template <class Join>
__device__ u32 overWarp(u32 value, Join join) {
  for (int gap = warpLanes / 2; gap > 0; gap /= 2) value = join(value, __shfl_xor_sync(wholeWarp, value, gap));
  return value;
}

/// One warp for each short run. It settles the lower middle key bit by bit, where the keys differ at all. Long runs are
/// only listed.
__global__ void selectShortMedians(const u32* allKeys, const u32* ends, int runs, float* medians, LongRuns longRuns) {
  const int run = blockX() * warpsPerBlock + threadY();
  if (run >= runs) return;
  const u32* keys = allKeys + ends[run];
  const u32 count = ends[run + 1] - ends[run];
  if (count > longestShortRun) longRuns.list(run, count);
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

/// A whole block, with one thread for each value of a byte, that settles a key byte by byte.
class Selection {
 public:
  /// Without a `team`, the block works alone.
  __device__ Selection(const u32* keys, u32 count, u32 place, Team* team = nullptr)
      : keys_(keys), count_(count), place_(place), team_(team) {
    for (int round = 0; round < bytesOfAKey; ++round) settleByte(round);
  }

  __device__ u32 key() const { return key_; }

  /// The key at the next place.
  __device__ u32 nextKey() const {
    if (place_ + 1 < equals_) return key_;
    __shared__ u32 inverted;
    if (threadX() == 0) inverted = 0;
    __syncthreads();
    u32 next = ~0U;
    forEachKey(
        bytesOfAKey, [&](u32 key) { next = lesser(next, key > key_ ? key : ~0U); },
        [&] {
          next = overWarp(next, [](u32 a, u32 b) { return lesser(a, b); });
          if (threadX() % warpLanes == 0) atomicMax(team_ != nullptr ? &team_->invertedNext : &inverted, ~next);
        });
    return ~(team_ != nullptr ? loadShared(team_->invertedNext) : inverted);
  }

 private:
  /// Returns once all keys have been seen, by whichever block. `handIn` follows each part. A block waits only for parts
  /// that running blocks have taken, so the team need not all be running.
  template <class See, class HandIn>
  __device__ void forEachKey(int round, const See& see, const HandIn& handIn) const {
    constexpr u32 keysOfAPart = 8192;
    const auto seeAll = [&](u32 first, u32 end) {
#pragma unroll 16
      for (u32 index = first + threadX(); index < end; index += digits) see(__ldg(keys_ + index));
      __syncthreads();
      handIn();
    };
    __shared__ u32 part;
    const u32 parts = (count_ - 1) / keysOfAPart + 1;
    if (team_ == nullptr) seeAll(0, count_);
    while (team_ != nullptr) {
      if (threadX() == 0) part = atomicAdd(&team_->partsTaken[round], 1U);
      __syncthreads();
      if (part >= parts) break;
      seeAll(part * keysOfAPart, lesser(count_, (part + 1) * keysOfAPart));
      __threadfence();
      __syncthreads();
      if (threadX() == 0) atomicAdd(&team_->partsDone[round], 1U);
    }
    if (team_ != nullptr && threadX() == 0) {
      while (loadShared(team_->partsDone[round]) < parts) __nanosleep(100);
      __threadfence();
    }
    __syncthreads();
  }

  __device__ void settleByte(int round) {
    using Scan = cub::BlockScan<u32, digits, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scanning;
    __shared__ u32 counts[digits];
    __shared__ uint3 found;
    const int shift = 8 * (bytesOfAKey - 1 - round);
    counts[threadX()] = 0;
    __syncthreads();
    forEachKey(
        round,
        [&](u32 key) {
          if (const u32 rest = (key ^ key_) >> shift; rest < digits) atomicAdd(&counts[rest], 1U);
        },
        [&] {
          if (team_ == nullptr || counts[threadX()] == 0) return;
          atomicAdd(&team_->counts[round][threadX()], counts[threadX()]);
          counts[threadX()] = 0;
        });
    const u32 own = team_ != nullptr ? loadShared(team_->counts[round][threadX()]) : counts[threadX()];
    u32 below = 0;
    Scan(scanning).ExclusiveSum(own, below);
    if (below <= place_ && place_ < below + own) found = {threadIdx.x, place_ - below, own};
    __syncthreads();
    key_ |= found.x << shift;
    place_ = found.y;
    equals_ = found.z;
  }

  const u32* keys_;
  u32 count_;
  /// Among the `equals_` keys that begin as `key_` does.
  u32 place_;
  Team* team_;
  u32 key_ = 0;
  u32 equals_ = 0;
};

__global__ void __launch_bounds__(digits)
    selectLongMedians(const u32* keys, const u32* ends, LongRuns longRuns, float* medians) {
  const auto select = [&](u32 run, Team* team) {
    const u32 count = ends[run + 1] - ends[run];
    const Selection lower(keys + ends[run], count, (count - 1) / 2, team);
    const float median = op::MedianOfRuns::between(lower.key(), count % 2 == 0 ? lower.nextKey() : lower.key());
    if (threadX() == 0) medians[run + 1] = median;
  };
  const u32 teams = longRuns.lengths[1];
  for (u32 index = blockIdx.x; teams > 0 && index < greater(teams, gridDim.x); index += gridDim.x)
    select(longRuns.shared[index % teams].run, longRuns.shared + index % teams);
  for (u32 index = blockIdx.x; index < longRuns.lengths[0]; index += gridDim.x) select(longRuns.own[index], nullptr);
}

__global__ void __launch_bounds__(digits)
    selectChosen(View<const u32> keys, const op::SelectKeys::Choice* choices, u32* chosen) {
  const Selection selection(keys.row(choices[blockX()].row), keys.size.width, choices[blockX()].place);
  if (threadX() == 0) chosen[blockX()] = selection.key();
}

}  // namespace

Frame medianOfRuns(GpuWorker& worker, const op::MedianOfRuns& op) {
  const int runs = op.ends.width() - 1;
  Frame table = worker.allocateTable<float>(runs + 1);
  if (runs == 0) return table;
  const auto mostLongerThan = [&](u32 count) { return 1 + static_cast<int>(op.keys.size().pixels() / count); };
  const Frame lists = worker.allocateTable<u32>(2 + mostLongerThan(longestShortRun));
  const Frame teams = worker.allocateUnsetTable<Team>(mostLongerThan(longestOwnRun));
  const LongRuns longRuns{lists.data<u32>(), lists.data<u32>() + 2, teams.data<Team>()};
  const auto* keys = op.keys.data<const u32>();
  const auto* ends = op.ends.data<const u32>();
  worker.launch(selectShortMedians, {{divideUp(runs, warpsPerBlock), 1}, {warpLanes, warpsPerBlock}}, keys, ends, runs,
                table.data<float>(), longRuns);
  worker.launch(selectLongMedians, {{4 * worker.multiprocessors(), 1}, {digits, 1}}, keys, ends, longRuns,
                table.data<float>());
  return table;
}

Frame selectKeys(GpuWorker& worker, const op::SelectKeys& op) {
  const auto count = static_cast<int>(op.choices.size());
  const Frame choices = worker.uploadTable(op.choices);
  Frame table = worker.allocateUnsetTable<u32>(count);
  worker.launch(selectChosen, {{count, 1}, {digits, 1}}, op.keys.view<const u32>(),
                choices.data<const op::SelectKeys::Choice>(), table.data<u32>());
  return table;
}

}  // namespace cellreel::gpu
