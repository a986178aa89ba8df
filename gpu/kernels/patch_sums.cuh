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

/// From the sum across a patch.
template <int Patch>
__device__ __forceinline__ float exponentAt(const float (&values)[columns], int column,
                                            op::NonLocalMeans::Exponent rule) {
  // Wide patches share this first step.
  float exponent = fmaf(sumOfColumns(values, greater(0, column - Patch), lesser(columns - 1, column + Patch)),
                        rule.slope, rule.offset);
  const auto add = [&](float sum) { exponent = fmaf(sum, rule.slope, exponent); };
#pragma unroll
  for (int lanes = 1; lanes <= Shape<Patch>::marginLanes; ++lanes) {
    const int first = column - Patch + lanes * columns;
    const int last = column + Patch - lanes * columns;
    if (first < columns) add(__shfl_up_sync(wholeWarp, sumOfColumns(values, greater(first, 0), columns - 1), lanes));
    if (last >= 0) add(__shfl_down_sync(wholeWarp, sumOfColumns(values, 0, lesser(last, columns - 1)), lanes));
  }
  return exponent;
}

/// With `Slides`, the differences at one offset follow from those of the one above it, which saves reading the tile
/// again. That is exact for whole numbers only.
template <int Patch, bool Slides = false>
struct PatchSums {
  using S = Shape<Patch>;
  /// With `Slides`, each row but the last is taken from the one below it.
  float own[S::rowsRead][columns];
  float differences[S::rowsRead][columns];
  float weights[S::rows][columns] = {};
  float shifts[S::rows][columns] = {};

  /// `left` and `top` are this thread's first pixel.
  template <class T>
  __device__ __forceinline__ PatchSums(View<const T> in, int left, int top) {
#pragma unroll
    for (int pixel = 0; pixel < S::rowsRead * columns; ++pixel)
      own[pixel / columns][pixel % columns] = in.nearest(left + pixel % columns, top - Patch + pixel / columns);
#pragma unroll
    for (int pixel = 0; Slides && pixel < (S::rowsRead - 1) * columns; ++pixel)
      own[pixel / columns][pixel % columns] -= own[pixel / columns + 1][pixel % columns];
  }

  /// `shifted` is the tile at this thread's first row and lane, moved by the offset.
  __device__ __forceinline__ void compareWith(const float4* shifted) {
    float level[columns] = {};
#pragma unroll
    for (int row = S::rowsRead - 1; row >= 0; --row) {
      const float4 loaded = shifted[row * tileStride];
      const float others[columns] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
      for (int column = 0; column < columns; ++column) {
        level[column] = own[row][column] + (Slides ? level[column] : 0);
        differences[row][column] = others[column] - (Slides ? level[column] : own[row][column]);
      }
    }
  }

  /// The same, for an offset one row below the last.
  __device__ __forceinline__ void moveDownTo(const float4* shifted) {
    if (!Slides) return compareWith(shifted);
    const float4 loaded = shifted[(S::rowsRead - 1) * tileStride];
    const float others[columns] = {loaded.x, loaded.y, loaded.z, loaded.w};
#pragma unroll
    for (int pixel = 0; pixel < S::rowsRead * columns; ++pixel) {
      const int row = pixel / columns;
      const int column = pixel % columns;
      differences[row][column] =
          (row + 1 < S::rowsRead ? differences[row + 1][column] : others[column]) - own[row][column];
    }
  }

  /// Adds the offset that was last compared. `also(row, column, weight, difference)` is told of each pair.
  template <class Also>
  __device__ __forceinline__ void addOffset(op::NonLocalMeans::Exponent exponent, const Also& also) {
    float sums[S::rows][columns];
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
      const float weight = __saturatef(powerOfTwo(exponentAt<Patch>(sums[row], column, exponent)));
      weights[row][column] += weight;
      shifts[row][column] = fmaf(weight, differences[row + Patch][column], shifts[row][column]);
      also(row, column, weight, differences[row + Patch][column]);
    }
  }
};

/// A thread's four columns are one load only where they are aligned, so a tile is laid out once for each remainder.
template <class T>
__device__ __forceinline__ void loadTile(View<const T> in, int left, int top, int rows, float4* tile) {
  __syncthreads();
  constexpr int ownColumns = tileStride * columns / warpLanes;
  u32 xs[ownColumns];
#pragma unroll
  for (int own = 0; own < ownColumns; ++own)
    xs[own] = clamped(left + own * warpLanes + threadX(), 0, in.size.width - 1);
#pragma unroll 5
  for (int row = threadY(); row < rows; row += warps) {
    const u32 first = clamped(top + row, 0, in.size.height - 1) * in.size.width;
#pragma unroll
    for (int own = 0; own < ownColumns; ++own)
      reinterpret_cast<float*>(tile + row * tileStride)[own * warpLanes + threadX()] =
          static_cast<float>(__ldg(in.data + (first + xs[own])));
  }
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
