#include "core/compute/ops/pixel_ops.hpp"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/patch_sums.cuh"

namespace cellreel::gpu {
namespace {

using namespace patches;

template <int Patch>
__global__ void __launch_bounds__(warps* warpLanes, Patch <= 3 ? 3 : 2)
    filterTile(View<const float> in, int search, op::NonLocalMeans::Exponent exponent, int bandTop, View<float> out) {
  using S = Shape<Patch>;
  extern __shared__ float4 tile[];
  const int left = blockX() * S::blockWidth - S::marginLanes * columns;
  const int top = bandTop + blockY() * S::blockHeight;
  const int firstRow = threadY() * S::rows;
  PatchSums<Patch> sums(in, left + threadX() * columns, top + firstRow);
  for (int remainder = 0; remainder < lesser(columns, 2 * search + 1); ++remainder) {
    loadTile(in, left - search + remainder, top - Patch - search, S::blockHeight + 2 * (Patch + search), tile);
    for (int dy = 0; dy <= 2 * search; ++dy) {
#pragma unroll 1
      for (int step = 0; remainder + step * columns <= 2 * search; ++step) {
        sums.compareWith(tile + (firstRow + dy) * tileStride + threadX() + step);
        sums.addOffset(exponent, [](int, int, float, float) {});
      }
    }
  }

  if (threadX() < S::marginLanes || threadX() >= warpLanes - S::marginLanes) return;
#pragma unroll
  for (int pixel = 0; pixel < S::rows * columns; ++pixel) {
    const int row = pixel / columns;
    const int column = pixel % columns;
    const int x = left + threadX() * columns + column;
    if (out.size.contains(x, top + firstRow + row))
      out(x, top + firstRow + row) =
          sums.own[row + Patch][column] + sums.shifts[row][column] / sums.weights[row][column];
  }
}

template <int Patch>
void filterOneByOne(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out) {
  using S = Shape<Patch>;
  const std::size_t sharedBytes = sizeof(float4) * tileStride * (S::blockHeight + 2 * (Patch + op.searchRadius));
  const Frame floats = op.input.type() == PixelType::F32 ? op.input : worker.run(op::Convert{op.input, PixelType::F32});
  const double searchSide = 2 * op.searchRadius + 1;
  worker.forEachBand(out.size, 20 * searchSide * searchSide, S::blockHeight, [&](int top, int rows) {
    worker.launch(
        filterTile<Patch>,
        {blocksOver({out.size.width, rows}, {S::blockWidth, S::blockHeight}), {warpLanes, warps}, sharedBytes},
        floats.view<const float>(), op.searchRadius, op.exponent(), top, out);
  });
}

}  // namespace

Frame nonLocalMeans(GpuWorker& worker, const op::NonLocalMeans& op) {
  Frame result = worker.allocate(op.input.size(), PixelType::F32);
  const auto out = result.view<float>();
  if (!filterInPairs(worker, op, out))
    withPatchRadius<op::maxPatchRadius>(op.patchRadius,
                                        [&](auto patch) { filterOneByOne<decltype(patch)::value>(worker, op, out); });
  return result;
}

}  // namespace cellreel::gpu
