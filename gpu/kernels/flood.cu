#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

// Each block owns some tiles and stays resident. It settles one in shared memory, with four warps sweeping in the four
// directions at once, and wakes the neighbours that it can lower. No step waits for the host or for other blocks.
namespace cellreel::gpu {
namespace {

constexpr int side = warpLanes;
constexpr int floodThreads = 4 * warpLanes;
constexpr int framedSide = side + 2;
constexpr int stride = framedSide + 1;  // odd, so that columns spread over the banks as rows do
constexpr u32 dry = op::Flood::dry;

/// It counts settled tiles, so that zeros mean that all are awake.
struct Schedule {
  Size tiles;
  u32* asleep;
  int* settled;

  __device__ int count() const { return tiles.width * tiles.height; }

  __device__ void wake(int tile) const {
    // The count falls first, or the flood could seem to be over for a moment.
    atomicSub(settled, 1);
    __threadfence();
    if (atomicExch(&asleep[tile], 0U) == 0) atomicAdd(settled, 1);
  }
};

struct FloodTile {
  u32 levels[framedSide * stride];
  u32 floors[framedSide * stride];
  u32 toWake;

  __device__ static int at(int x, int y) { return (y + 1) * stride + x + 1; }

  __device__ void load(View<u32> allLevels, View<const u32> allFloors, int left, int top) {
#pragma unroll
    for (int index = threadX(); index < framedSide * framedSide; index += floodThreads) {
      const int x = index % framedSide - 1;
      const int y = index / framedSide - 1;
      const bool inside = allLevels.size.contains(left + x, top + y);
      levels[at(x, y)] = inside ? __ldcg(&allLevels(left + x, top + y)) : dry;
      floors[at(x, y)] = inside ? __ldg(&allFloors(left + x, top + y)) : dry;
    }
    if (threadX() == 0) toWake = 0;
  }

  /// Each warp starts from its own edge. `along` steps into the tile, and `across` from lane to lane.
  struct Course {
    int first;
    int along;
    int across;
  };

  __device__ static Course course() {
    const int warp = threadX() / warpLanes;
    const int lane = threadX() % warpLanes;
    const int start = warp % 2 == 0 ? 0 : side - 1;
    const int sign = warp % 2 == 0 ? 1 : -1;
    return warp < 2 ? Course{at(lane, start), sign * stride, 1} : Course{at(start, lane), sign, stride};
  }

  template <class Rule>
  __device__ bool sweep(Rule rule) {
    constexpr int ahead = 8;  // loaded together, to keep shared memory's latency out of the chain
    const auto [first, along, across] = course();
    u32 behind = levels[first - along];
    u32 corner = lesser(levels[first - along - across], levels[first - along + across]);
    bool changed = false;
    for (int start = first; start != first + side * along; start += ahead * along) {
      u32 own[ahead];
      u32 floor[ahead];
#pragma unroll
      for (int i = 0; i < ahead; ++i) {
        own[i] = levels[start + i * along];
        floor[i] = floors[start + i * along];
      }
#pragma unroll
      for (int i = 0; i < ahead; ++i) {
        const u32 level = lesser(own[i], rule.reached(behind, corner, floor[i]));
        behind = level;
        corner = lesser(__shfl_up_sync(wholeWarp, level, 1), __shfl_down_sync(wholeWarp, level, 1));
        if (level < own[i]) atomicMin(&levels[start + i * along], level);
        changed = changed || level < own[i];
      }
    }
    return changed;
  }

  /// Sets a bit, in raster order of the 3×3 tiles, for each neighbour that this tile's edge can lower.
  template <class Rule>
  __device__ void findNeighboursToWake(Rule rule) {
    const auto [first, along, across] = course();
    const auto third = [](int place) { return (place + side - 1) / side; };
#pragma unroll
    for (int aside = -1; aside <= 1; ++aside) {
      const int outer = first - along + aside * across;
      if (op::reachedFromOne(rule, levels[first], aside != 0, floors[outer]) < levels[outer])
        atomicOr(&toWake, 1U << (3 * third(outer / stride) + third(outer % stride)));
    }
  }
};

/// Blocks give up after `budgetCycles`, so that a launch stays short and never waits for a block that cannot start.
template <class Rule>
__global__ void __launch_bounds__(floodThreads)
    settleTiles(View<u32> levels, View<const u32> floors, Rule rule, Schedule schedule, long long budgetCycles) {
  __shared__ FloodTile tile;
  const long long deadline = clock64() + budgetCycles;
  for (int round = 1;; ++round) {
    for (int index = blockX(); index < schedule.count(); index += static_cast<int>(gridDim.x)) {
      const bool awake = threadX() == 0 && loadShared(schedule.asleep[index]) == 0;
      if (awake) {
        atomicExch(&schedule.asleep[index], 1U);
        __threadfence();
      }
      if (__syncthreads_or(awake) == 0) continue;

      const int left = index % schedule.tiles.width * side;
      const int top = index / schedule.tiles.width * side;
      tile.load(levels, floors, left, top);
      __syncthreads();
      while (__syncthreads_or(tile.sweep(rule)) != 0) {
      }
      for (int y = threadX() / warpLanes, x = threadX() % warpLanes; y < side; y += floodThreads / warpLanes)
        if (levels.size.contains(left + x, top + y))
          __stcg(&levels(left + x, top + y), tile.levels[FloodTile::at(x, y)]);
      tile.findNeighboursToWake(rule);
      __threadfence();
      __syncthreads();
      if (threadX() < 9 && (tile.toWake >> threadX() & 1U) != 0)
        schedule.wake(index + (threadX() / 3 - 1) * schedule.tiles.width + threadX() % 3 - 1);
      __syncwarp();
      if (threadX() == 0) atomicAdd(schedule.settled, 1);
    }
    // All blocks read the one count, so they do it seldom.
    const bool over = threadX() == 0 && round % 8 == 0 &&
                      (*static_cast<volatile int*>(schedule.settled) == schedule.count() || clock64() > deadline);
    if (__syncthreads_or(over) != 0) return;
    __nanosleep(200);
  }
}

template <class Op>
Frame spreadWith(GpuWorker& worker, const Op& op) {
  const auto kernel = settleTiles<typename Op::Rule>;
  constexpr long long budgetCycles = 8'000'000;  // about 5 ms
  const Size tiles = blocksOver(op.levels.size(), {side, side});
  const auto count = static_cast<int>(tiles.pixels());
  const Frame asleep = worker.allocateTable<u32>(count);
  const Frame settled = worker.allocateTable<int>(1);
  const int blocks = lesser(count, worker.blocksAtOnce(kernel, floodThreads));
  do {
    throwIfStopped(worker.stopToken());
    worker.launch(kernel, {{blocks, 1}, {floodThreads, 1}}, op.levels.template view<u32>(),
                  op.floors.template view<const u32>(), op.rule(),
                  Schedule{tiles, asleep.data<u32>(), settled.data<int>()}, budgetCycles);
  } while (worker.readTable<int>(settled).front() != count);
  return op.levels;
}

}  // namespace

Frame flood(GpuWorker& worker, const op::Flood& op) {
  return spreadWith(worker, op);
}

Frame travel(GpuWorker& worker, const op::Travel& op) {
  return spreadWith(worker, op);
}

}  // namespace cellreel::gpu
