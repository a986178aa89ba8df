#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr int rangeThreads = 256;

/// Each block takes whole rows. Its threads read several pixels before they use any, so that the loads overlap.
template <class Sum, class SumOfPixel>
__device__ Sum sumOfBlocksRows(Size size, const SumOfPixel& sumOfPixel) {
  Sum seen;
  for (int y = blockX(); y < size.rows(); y += static_cast<int>(gridDim.x))
#pragma unroll 8
    for (int x = threadX(); x < size.width; x += rangeThreads) seen = seen.with(sumOfPixel(x, y));
  using Reduce = cub::BlockReduce<Sum, rangeThreads>;
  __shared__ typename Reduce::TempStorage storage;
  return Reduce(storage).Reduce(seen, [](const Sum& a, const Sum& b) { return a.with(b); });
}

__global__ void raiseRange(FloatView in, ValueRange* range) {
  const auto seen =
      sumOfBlocksRows<ValueRange>(in.size, [&](int x, int y) { return ValueRange::between(in(x, y), in(x, y)); });
  if (threadX() == 0) range->widenAtomically(seen);
}

__global__ void raiseExtent(FloatView in, FloatView mask, op::Extent* extent) {
  const auto seen =
      sumOfBlocksRows<op::Extent>(in.size, [&](int x, int y) { return op::Extent::of(in(x, y), mask(x, y)); });
  if (threadX() == 0) seen.addAtomicallyTo(*extent);
}

GpuWorker::Launch overRows(const GpuWorker& worker, const Frame& frame) {
  return {{lesser(frame.size().rows(), 8 * worker.multiprocessors()), 1}, {rangeThreads, 1}};
}

constexpr int countThreads = 1024;

/// All levels do not fit in shared memory, but the common ones do: each slot counts the first level that claims it.
__global__ void __launch_bounds__(countThreads)
    countCached(const u16* levels, const u8* mask, std::size_t pixels, u32* counts) {
  constexpr u32 slots = 6007;  // a prime, so that evenly spaced levels spread over all slots
  constexpr u32 unclaimed = ~0U;
  __shared__ u32 owners[slots];
  __shared__ u32 cached[slots];
  for (u32 slot = threadIdx.x; slot < slots; slot += countThreads) {
    owners[slot] = unclaimed;
    cached[slot] = 0;
  }
  __syncthreads();
  const auto count = [&](u32 level, u32 times) {
    const u32 slot = level % slots;
    const u32 known = loadShared(owners[slot]);
    const u32 owner = known == unclaimed ? atomicCAS(&owners[slot], unclaimed, level) : known;
    if (owner == unclaimed || owner == level)
      atomicAdd(&cached[slot], times);
    else
      atomicAdd(&counts[level], times);
  };
  constexpr int together = sizeof(uint4) / sizeof(u16);
  for (std::size_t index = gridX(); index < pixels / together;
       index += static_cast<std::size_t>(gridDim.x) * countThreads) {
    const uint4 loaded = reinterpret_cast<const uint4*>(levels)[index];
    const u32 pairs[] = {loaded.x, loaded.y, loaded.z, loaded.w};
    const auto levelAt = [&](int place) { return pairs[place / 2] >> (place % 2 * 16) & 0xFFFFU; };
    const u64 marks = mask != nullptr ? reinterpret_cast<const u64*>(mask)[index] : ~u64{0};
    // Filtered frames have flat patches, whose pixels are counted at once.
    u32 times = 0;
#pragma unroll
    for (int place = 0; place < together; ++place) {
      times += (marks >> (8 * place) & 0xFFU) != 0 ? 1 : 0;
      if (place + 1 < together && levelAt(place + 1) == levelAt(place)) continue;
      if (times > 0) count(levelAt(place), times);
      times = 0;
    }
  }
  if (const std::size_t last = pixels - 1 - gridX();
      gridX() < pixels % together && (mask == nullptr || mask[last] != 0))
    count(levels[last], 1);
  __syncthreads();
  for (u32 slot = threadIdx.x; slot < slots; slot += countThreads)
    if (cached[slot] > 0) atomicAdd(&counts[owners[slot]], cached[slot]);
}

constexpr int scanThreads = 1024;
constexpr int scannedByAThread = 4;

constexpr int scannedByABlock = scanThreads * scannedByAThread;

/// Each block sums one part, and adds the totals of those before it. `totals` starts as zeros, and its first word hands
/// out the parts, so that a block waits only for running ones. A single block needs none.
__global__ void __launch_bounds__(scanThreads) sumUp(const u32* values, int count, u64* totals, u32* sums) {
  using Scan = cub::BlockScan<u32, scanThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr u64 isKnown = u64{1} << 32U;
  __shared__ Scan::TempStorage storage;
  __shared__ int part;
  __shared__ u32 before;
  if (threadX() == 0) {
    part = totals != nullptr ? static_cast<int>(atomicAdd(totals, 1)) : 0;
    before = 0;
  }
  __syncthreads();
  const int first = part * scannedByABlock;
  u32 own[scannedByAThread];
  u32 total = 0;
  cub::LoadDirectBlocked(threadX(), values + first, own, count - first, 0U);
  Scan(storage).InclusiveSum(own, own, total);
  if (threadX() == 0 && totals != nullptr) atomicExch(&totals[1 + part], isKnown | total);
  __syncthreads();
  for (int earlier = threadX(); earlier < part; earlier += scanThreads) {
    u64 known = 0;
    while (known == 0) known = loadShared(totals[1 + earlier]);
    atomicAdd(&before, static_cast<u32>(known));
  }
  __syncthreads();
  for (u32& sum : own) sum += before;
  cub::StoreDirectBlocked(threadX(), sums + first, own, count - first);
}

// The levels are rated one to a thread, in blocks that each need the summary of all blocks before them.
constexpr int levelsPerBlock = 256;
constexpr int levelBlocks = levelCount / levelsPerBlock;
static_assert(levelBlocks == levelsPerBlock);

struct Join {
  __device__ HistogramSummary operator()(const HistogramSummary& low, const HistogramSummary& high) const {
    return low.followedBy(high);
  }
  __device__ LevelChoice operator()(const LevelChoice& a, const LevelChoice& b) const { return a.orBetter(b); }
};

using SummaryScan = cub::BlockScan<HistogramSummary, levelsPerBlock, cub::BLOCK_SCAN_WARP_SCANS>;
using SummaryReduce = cub::BlockReduce<HistogramSummary, levelsPerBlock>;
using ChoiceReduce = cub::BlockReduce<LevelChoice, levelsPerBlock>;

struct LevelContest {
  HistogramSummary ofBlock[levelBlocks];
  LevelChoice bestOfBlock[levelBlocks];
  u32 blocksRated;
};

__device__ HistogramSummary summaryOfOwnLevel(const u32* counts) {
  HistogramSummary own;
  own.add(gridX(), counts[gridX()]);
  return own;
}

__global__ void summariseLevels(const u32* counts, LevelContest* contest) {
  __shared__ SummaryReduce::TempStorage storage;
  const HistogramSummary block = SummaryReduce(storage).Reduce(summaryOfOwnLevel(counts), Join());
  if (threadX() == 0) contest->ofBlock[blockX()] = block;
  if (gridX() == 0) contest->blocksRated = 0;
}

/// The block that ends last picks the winner, which saves a launch.
__global__ void rateLevels(LevelRule rule, const u32* counts, const u64* weights, LevelContest* contest, int* chosen) {
  __shared__ SummaryScan::TempStorage scanStorage[2];
  __shared__ ChoiceReduce::TempStorage reduceStorage;
  __shared__ cub::Uninitialized<HistogramSummary> earlierBlocks;
  const int level = gridX();
  const HistogramSummary ofBlock = contest->ofBlock[threadX()];
  const HistogramSummary own = summaryOfOwnLevel(counts);
  HistogramSummary earlier;
  HistogramSummary all;
  HistogramSummary upToLevel;
  SummaryScan(scanStorage[0]).ExclusiveScan(ofBlock, earlier, HistogramSummary(), Join(), all);
  SummaryScan(scanStorage[1]).InclusiveScan(own, upToLevel, Join());
  if (threadX() == blockX()) earlierBlocks.Alias() = earlier;
  __syncthreads();
  const LevelChoice rated = rateLevel(rule, level, own.count, weights != nullptr ? weights[level] : 0,
                                      earlierBlocks.Alias().followedBy(upToLevel), all);
  const LevelChoice best = ChoiceReduce(reduceStorage).Reduce(rated, Join());
  if (threadX() == 0) {
    contest->bestOfBlock[blockX()] = best;
    __threadfence();
  }
  if (__syncthreads_or(threadX() == 0 && atomicAdd(&contest->blocksRated, 1U) == levelBlocks - 1) == 0) return;
  __threadfence();
  const volatile LevelChoice& finalist = contest->bestOfBlock[threadX()];
  const LevelChoice winner = ChoiceReduce(reduceStorage).Reduce({finalist.score, finalist.level}, Join());
  if (threadX() == 0) *chosen = winner.level;
}

}  // namespace

Frame findRange(GpuWorker& worker, const op::FindRange& op) {
  Frame table = worker.allocateTable<ValueRange>(1);
  worker.launch(raiseRange, overRows(worker, op.input), op.input.floats(), table.data<ValueRange>());
  return table;
}

Frame findExtent(GpuWorker& worker, const op::FindExtent& op) {
  Frame table = worker.allocateTable<op::Extent>(1);
  worker.launch(raiseExtent, overRows(worker, op.values), op.values.floats(), op.mask.floats(),
                table.data<op::Extent>());
  return table;
}

Frame countLevels(GpuWorker& worker, const op::CountLevels& op) {
  Frame table = worker.allocateTable<u32>(levelCount);
  const std::size_t pixels = op.levels.size().pixels();
  const auto blocks = static_cast<int>(clamped<std::size_t>(pixels / countThreads / 4, 1, worker.multiprocessors()));
  worker.launch(countCached, {{blocks, 1}, {countThreads, 1}}, op.levels.data<const u16>(), op.mask.data<const u8>(),
                pixels, table.data<u32>());
  return table;
}

Frame runningSum(GpuWorker& worker, const op::RunningSum& op) {
  Frame result = worker.allocate(op.values.size(), PixelType::U32);
  const auto count = static_cast<int>(result.size().pixels());
  const int blocks = divideUp(count, scannedByABlock);
  const Frame totals = blocks > 1 ? worker.allocateTable<u64>(1 + blocks) : Frame();
  worker.launch(sumUp, {{greater(1, blocks), 1}, {scanThreads, 1}}, op.values.data<const u32>(), count,
                totals.data<u64>(), result.data<u32>());
  return result;
}

Frame choose(GpuWorker& worker, const op::ChooseLevel& op) {
  const Frame contest = worker.allocateUnsetTable<LevelContest>(1);
  Frame level = worker.allocateUnsetTable<int>(1);
  const GpuWorker::Launch everyLevel{{levelBlocks, 1}, {levelsPerBlock, 1}};
  worker.launch(summariseLevels, everyLevel, op.counts.data<const u32>(), contest.data<LevelContest>());
  worker.launch(rateLevels, everyLevel, op.rule, op.counts.data<const u32>(), op.weights.data<const u64>(),
                contest.data<LevelContest>(), level.data<int>());
  return level;
}

}  // namespace cellreel::gpu
