#include <cub/block/block_scan.cuh>

#include "core/compute/ops/cell_value_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernel_families.hpp"

namespace cellreel::gpu {
namespace {

constexpr int digits = 256;

/// One block for each run, and one thread for each value of a byte. It settles the lower middle key byte by byte.
__global__ void __launch_bounds__(digits) selectMedians(const u32* allKeys, const u32* ends, float* medians) {
  using Scan = cub::BlockScan<u32, digits>;
  __shared__ Scan::TempStorage scanning;
  __shared__ u32 counts[digits];
  __shared__ u32 lower;
  __shared__ u32 place;
  __shared__ u32 equal;
  __shared__ u32 upper;

  const u32* keys = allKeys + ends[blockX()];
  const u32 count = ends[blockX() + 1] - ends[blockX()];
  if (count == 0) return;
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
  if (threadX() == 0) medians[blockX() + 1] = op::MedianOfRuns::between(lower, twoKeys ? upper : lower);
}

Frame medianOfRuns(GpuWorker& worker, const op::MedianOfRuns& op) {
  Frame table = worker.allocateTable<float>(op.ends.width());
  if (op.ends.width() > 1)
    worker.launch(selectMedians, {{op.ends.width() - 1, 1}, {digits, 1}}, op.keys.data<const u32>(),
                  op.ends.data<const u32>(), table.data<float>());
  return table;
}

}  // namespace

void addRunMedianKernel(KernelTable& table) {
  table.add(medianOfRuns);
}

}  // namespace cellreel::gpu
