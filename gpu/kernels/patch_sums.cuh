#pragma once

#include "core/compute/ops/filter_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

// Each thread owns four columns of a few rows. For each offset it squares every difference once, sums down its columns
// in registers, and sums across with its neighbours' partial sums. Nothing is ever subtracted from a patch sum, so a
// bright cell cannot spoil its dim neighbours.
namespace cellreel::gpu::patches {

constexpr int columns = 4;
constexpr int warps = 4;
constexpr int warpWidth = warpLanes * columns;
constexpr int tileStride = divideUp(warpWidth + 2 * op::maxSearchRadius, columns);

static_assert(tileStride * columns % warpLanes == 0);

template <int Patch>
struct Shape {
  static constexpr int side = 2 * Patch + 1;
  // More rows would share more work, but their registers would leave too few warps to hide the shuffles' latency.
  static constexpr int rows = Patch <= 3 ? lesser(side + 1, 6) : 4;
  static constexpr int rowsRead = rows + 2 * Patch;
  static constexpr int marginLanes = divideUp(Patch, columns);
  static constexpr int blockWidth = warpWidth - 2 * marginLanes * columns;
  static constexpr int blockHeight = warps * rows;
};

/// One instruction, good to 2 units in the last place.
__device__ inline float powerOfTwo(float exponent) {
  float power = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
}

/// Sums from the nearer end, so that the compiler shares prefixes and suffixes between calls.
__device__ __forceinline__ float sumOfColumns(const float (&values)[columns], int first, int last) {
  float sum = values[first == 0 ? 0 : last];
#pragma unroll
  for (int step = 1; step < columns; ++step)
    if (step <= last - first) sum += values[first == 0 ? step : last - step];
  return sum;
}

template <int Patch>
__device__ __forceinline__ float sumAcross(const float (&values)[columns], int column) {
  float sum = sumOfColumns(values, greater(0, column - Patch), lesser(columns - 1, column + Patch));
#pragma unroll
  for (int lanes = 1; lanes <= Shape<Patch>::marginLanes; ++lanes) {
    const int first = column - Patch + lanes * columns;
    const int last = column + Patch - lanes * columns;
    if (first < columns) sum += __shfl_up_sync(wholeWarp, sumOfColumns(values, greater(first, 0), columns - 1), lanes);
    if (last >= 0) sum += __shfl_down_sync(wholeWarp, sumOfColumns(values, 0, lesser(last, columns - 1)), lanes);
  }
  return sum;
}

template <int Patch>
struct PatchSums {
  using S = Shape<Patch>;
  float own[S::rowsRead][columns];
  float weights[S::rows][columns] = {};
  float shifts[S::rows][columns] = {};

  /// `left` and `top` are this thread's first pixel.
  __device__ __forceinline__ PatchSums(FloatView in, int left, int top) {
#pragma unroll
    for (int pixel = 0; pixel < S::rowsRead * columns; ++pixel)
      own[pixel / columns][pixel % columns] = in.nearest(left + pixel % columns, top - Patch + pixel / columns);
  }

  /// `shifted` is the tile at this thread's first row and lane, moved by the offset. `also(row, column, weight,
  /// difference)` is told of each pair.
  template <class Also>
  __device__ __forceinline__ void addOffset(const float4* shifted, op::NonLocalMeans::Exponent exponent,
                                            const Also& also) {
    float differences[S::rowsRead][columns];
    float sums[S::rows][columns];
#pragma unroll
    for (int row = 0; row < S::rowsRead; ++row) {
      const float4 loaded = shifted[row * tileStride];
      const float others[columns] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int column = 0; column < columns; ++column) differences[row][column] = others[column] - own[row][column];
    }
#pragma unroll
    for (int column = 0; column < columns; ++column) {
      // Each column sum is a tail of the upper `side` rows plus a head of the rest.
      float tail = 0;
#pragma unroll
      for (int row = S::side - 1; row >= 0; --row) {
        tail = fmaf(differences[row][column], differences[row][column], tail);
        if (row < S::rows) sums[row][column] = tail;
      }
      float head = 0;
#pragma unroll
      for (int row = 1; row < S::rows; ++row) {
        head = fmaf(differences[row + 2 * Patch][column], differences[row + 2 * Patch][column], head);
        sums[row][column] = row < S::side ? sums[row][column] + head : head;
      }
    }
#pragma unroll
    for (int pixel = 0; pixel < S::rows * columns; ++pixel) {
      const int row = pixel / columns;
      const int column = pixel % columns;
      const float weight =
          __saturatef(powerOfTwo(fmaf(sumAcross<Patch>(sums[row], column), exponent.slope, exponent.offset)));
      weights[row][column] += weight;
      shifts[row][column] = fmaf(weight, differences[row + Patch][column], shifts[row][column]);
      also(row, column, weight, differences[row + Patch][column]);
    }
  }
};

/// A thread's four columns are one load only where they are aligned, so a tile is laid out once for each remainder.
__device__ __forceinline__ void loadTile(FloatView in, int left, int top, int rows, float4* tile) {
  __syncthreads();
#pragma unroll 3
  for (int row = threadY(); row < rows; row += warps)
#pragma unroll
    for (int column = 0; column < tileStride * columns; column += warpLanes)
      reinterpret_cast<float*>(tile + row * tileStride)[column + threadX()] =
          in.nearest(left + column + threadX(), top + row);
  __syncthreads();
}

/// Calls `work` with the patch radius as a constant, from 0 to `Most`.
template <int Most, int Patch = 0, class Work>
void withPatchRadius(int radius, const Work& work) {
  if (radius == Patch)
    work(std::integral_constant<int, Patch>());
  else if constexpr (Patch < Most)
    withPatchRadius<Most, Patch + 1>(radius, work);
}

/// Opposite offsets share their weights. False, with nothing done, where that does not fit the card or does not pay.
bool filterInPairs(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out);

}  // namespace cellreel::gpu::patches
