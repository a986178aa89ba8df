#include "core/compute/ops/pixel_ops.hpp"
#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/sorted_ranks.cuh"

namespace cellreel::gpu {
namespace {

constexpr int centresPerThread = 8;

/// Compares each pixel of the window with a column of eight centres. A saturating float subtraction gives 1.0 or 0.0
/// in one instruction, and the integer unit sums those bit patterns two at a time, so both units stay busy.
__global__ void countRanks(View<const float> padded, int radius, int bandTop, View<u16> out) {
  const int x = gridX();
  const int top = bandTop + gridY() * centresPerThread;
  if (!out.size.contains(x, top)) return;
  const int side = 2 * radius + 1;
  float ceilings[centresPerThread];
  u32 counts[centresPerThread] = {};
#pragma unroll
  for (int i = 0; i < centresPerThread; ++i) ceilings[i] = padded.nearest(x + radius, top + i + radius) + 1;
  for (int row = 0; row < side + centresPerThread - 1; ++row) {
    const float* line = &padded.nearest(x, top + row);
    u32 sums[centresPerThread];
    const auto passes = [&](int i, float value) { return __float_as_uint(__saturatef(ceilings[i] - value)); };
#pragma unroll
    for (int i = 0; i < centresPerThread; ++i) sums[i] = passes(i, __ldg(line));
#pragma unroll 4
    for (int dx = 1; dx < side; dx += 2) {
      const float first = __ldg(line + dx);
      const float second = __ldg(line + dx + 1);
#pragma unroll
      for (int i = 0; i < centresPerThread; ++i) sums[i] += passes(i, first) + passes(i, second);
    }
    // 1.0 is 127 << 23, so a row's sum holds 127 × count modulo 512, and 383 is the inverse of 127.
#pragma unroll
    for (int i = 0; i < centresPerThread; ++i) counts[i] += row >= i && row < side + i ? sums[i] * 383U >> 23U : 0;
  }
#pragma unroll
  for (int i = 0; i < centresPerThread; ++i)
    if (top + i < out.size.height) out(x, top + i) = op::shareAsLevel(counts[i], static_cast<u64>(side) * side);
}

__global__ void __launch_bounds__(RankTile::centres)
    sortRanks(View<const u16> in, int radius, int bandTop, View<u16> out) {
  __shared__ RankTile tile;
  const int x = gridX();
  const int y = bandTop + gridY();
  const int window = 2 * radius + 1;
  const int own = in.nearest(x, y);
  tile.clear();
  __syncthreads();
  tile.markCentre(own);
  __syncthreads();
  tile.countCentres();
  __syncthreads();
  const int left = blockX() * RankTile::side - radius;
  const int top = bandTop + blockY() * RankTile::side - radius;
  if (in.size.contains(left, top) && in.size.contains(left + window + RankTile::side, top + window + RankTile::side))
    tile.tally([&, corner = &in(left, top)](
                   int dx, int dy) { return __ldg(corner + static_cast<u32>(dy * in.size.width + dx)); },
               window);
  else
    tile.tally([&](int dx, int dy) { return __ldg(&in.nearest(left + dx, top + dy)); }, window);
  __syncthreads();
  tile.accumulate();
  __syncthreads();
  if (out.size.contains(x, y)) out(x, y) = op::shareAsLevel(tile.countUpTo(own), static_cast<u64>(window) * window);
}

Frame rankBySorting(GpuWorker& worker, const op::LocalRank& op) {
  Frame result = worker.allocate(op.levels.size(), PixelType::U16);
  const Size tile{RankTile::side, RankTile::side};
  const double reach = 2 * op.radius + RankTile::side;
  worker.forEachBand(result.size(), 1500 + reach * reach / 4, tile.height, [&](int top, int rows) {
    worker.launch(sortRanks, {blocksOver({result.width(), rows}, tile), tile}, op.levels.view<const u16>(), op.radius,
                  top, result.view<u16>());
  });
  return result;
}

Frame rankByCounting(GpuWorker& worker, const op::LocalRank& op) {
  const Frame padded = worker.run(op::PadAsFloat{op.levels, op.radius});
  Frame result = worker.allocate(op.levels.size(), PixelType::U16);
  const Size threads{warpLanes, 4};
  const Size block{threads.width, threads.height * centresPerThread};
  const double side = 2 * op.radius + 1;
  worker.forEachBand(result.size(), 2 * side * side, block.height, [&](int top, int rows) {
    worker.launch(countRanks, {blocksOver({result.width(), rows}, block), threads}, padded.view<const float>(),
                  op.radius, top, result.view<u16>());
  });
  return result;
}

}  // namespace

Frame localRank(GpuWorker& worker, const op::LocalRank& op) {
  constexpr int widestCounted = 12;
  static_assert(2 * widestCounted >= RankTile::rim);
  return op.radius <= widestCounted ? rankByCounting(worker, op) : rankBySorting(worker, op);
}

}  // namespace cellreel::gpu
