#include "gpu/kernels/patch_sums.cuh"

// Non-local means with half the offsets: a pair's weight goes to both of its pixels. For one dx, the far pixels of a
// thread move down a row with each dy, so their sums slide through registers and only one row a step goes to memory.
// Far pixels may lie in another block's tile, so each block writes its sums, and a second kernel adds them in order.
namespace cellreel::gpu::patches {
namespace {

constexpr int widestPaired = 3;

/// Each block's sums: the weights in x, and the weighted differences in y.
struct BlockSums {
  float2* all;
  Size block;
  int search;
  int across;

  /// A block's own pixels begin `search` to the left of and above the frame's, and its sums reach as far again.
  CELLREEL_PORTABLE Size size() const { return {block.width + 2 * search, block.height + search}; }
  __device__ View<float2> of(int column, int row) const {
    return {all + (static_cast<std::size_t>(row) * across + column) * size().pixels(), size()};
  }
};

/// Columns four apart lie side by side, so that a warp meets each bank once at any dx.
struct SharedSums {
  static constexpr int rowStride = columns * tileStride;
  float2* sums;

  __device__ float2& at(int x, int y) const { return sums[y * rowStride + x % columns * tileStride + x / columns]; }

  /// A thread's pixels in one row after another.
  class Rows {
   public:
    __device__ Rows(SharedSums all, int left, int y) {
#pragma unroll
      for (int column = 0; column < columns; ++column)
        places_[column] = static_cast<u32>(__cvta_generic_to_shared(&all.at(left + column, y) + threadX()));
    }

    __device__ void add(const float2 (&more)[columns], bool counts) {
      float2 old[columns];
#pragma unroll
      for (int column = 0; counts && column < columns; ++column) old[column] = at(column);
#pragma unroll
      for (int column = 0; column < columns; ++column) {
        if (counts) at(column) = {old[column].x + more[column].x, old[column].y + more[column].y};
        places_[column] += rowStride * sizeof(float2);
      }
    }

   private:
    __device__ float2& at(int column) const { return *static_cast<float2*>(__cvta_shared_to_generic(places_[column])); }

    u32 places_[columns];
  };
};

/// All offsets with one dx. A warp writes the rows that the next one wrote as many steps before as it has rows, so a
/// barrier after so many steps keeps them apart.
template <int Patch, bool Slides>
__device__ __forceinline__ void addColumnOfOffsets(PatchSums<Patch, Slides>& near, SharedSums shared,
                                                   const float4* shifted, int dx, int search,
                                                   op::NonLocalMeans::Exponent exponent, bool counts) {
  using S = Shape<Patch>;
  const int firstRow = threadY() * S::rows;
  float2 far[S::rows][columns] = {};
  int dy = dx > 0 ? 0 : 1;
  SharedSums::Rows farRows(shared, dx + search, firstRow + dy);
  near.compareWith(shifted += dy * tileStride);
#pragma unroll 1
  for (int untilBarrier = S::rows;;) {
    near.addOffset(exponent, [&](int row, int column, float weight, float difference) {
      if (row + 1 == S::rows)
        far[row][column] = {weight, -weight * difference};
      else
        far[row][column] = {far[row + 1][column].x + weight, fmaf(-weight, difference, far[row + 1][column].y)};
    });
    farRows.add(far[0], counts);
    if (++dy > search) break;
    near.moveDownTo(shifted += tileStride);
    if (--untilBarrier > 0) continue;
    untilBarrier = S::rows;
    __syncthreads();
  }
  __syncthreads();
#pragma unroll
  for (int row = 1; row < S::rows; ++row) farRows.add(far[row], counts);
  __syncthreads();
}

template <int Patch, class T>
__global__ void __launch_bounds__(warps* warpLanes, 2)
    sumPairs(View<const T> in, op::NonLocalMeans::Exponent exponent, int firstBlockRow, BlockSums out) {
  using S = Shape<Patch>;
  extern __shared__ float4 tile[];
  const int search = out.search;
  const int tileRows = S::blockHeight + 2 * Patch + search;
  const SharedSums shared{reinterpret_cast<float2*>(tile + tileRows * tileStride)};
  const int margin = S::marginLanes * columns;
  const int left = blockX() * S::blockWidth - margin - search;
  const int top = (firstBlockRow + blockY()) * S::blockHeight - search;
  const int firstRow = threadY() * S::rows;
  const bool counts = threadX() >= S::marginLanes && threadX() < warpLanes - S::marginLanes;
  for (int index = threadY() * warpLanes + threadX(); index < out.size().height * SharedSums::rowStride;
       index += warps * warpLanes)
    shared.sums[index] = {};

  PatchSums<Patch, std::is_integral_v<T>> near(in, left + threadX() * columns, top + firstRow);
  for (int remainder = 0; remainder < columns; ++remainder) {
    loadTile(in, left - search + remainder, top - Patch, tileRows, tile);
#pragma unroll 1
    for (int step = 0; remainder + step * columns <= 2 * search; ++step)
      addColumnOfOffsets(near, shared, tile + firstRow * tileStride + threadX() + step,
                         remainder + step * columns - search, search, exponent, counts);
  }

  SharedSums::Rows ownRows(shared, search, firstRow);
#pragma unroll
  for (int row = 0; row < S::rows; ++row) {
    float2 own[columns];
#pragma unroll
    for (int column = 0; column < columns; ++column)
      own[column] = {near.weights[row][column], near.shifts[row][column]};
    ownRows.add(own, counts);
  }
  __syncthreads();
  const View<float2> sums = out.of(blockX(), firstBlockRow + blockY());
  for (int x = threadX(); x < sums.size.width; x += warpLanes)
#pragma unroll 4
    for (int y = threadY(); y < sums.size.height; y += warps) sums(x, y) = shared.at(margin + x, y);
}

/// Each thread takes one column of a block. The search reaches less far than a block is wide or high, so a pixel lies
/// in the sums of at most two along each axis.
template <int Patch, class T>
__global__ void takeMeans(View<const T> in, BlockSums blocks, View<float> out) {
  using S = Shape<Patch>;
  const int x = blockX() * S::blockWidth + threadX();
  // From the last row up, whose sums are still in the cache.
  const int row = static_cast<int>(gridDim.y) - 1 - blockY();
  const int top = row * S::blockHeight;
  if (threadX() >= S::blockWidth || x >= out.size.width) return;
  const Size size = blocks.size();
  const float2* first = &blocks.of(blockX(), row)(threadX() + 2 * blocks.search, blocks.search);
  const int toRight = size.width * size.height - S::blockWidth;
  const int toBelow = blocks.across * size.width * size.height - S::blockHeight * size.width;
  const bool right = threadX() + 2 * blocks.search >= S::blockWidth;
  const int rows = lesser(S::blockHeight, out.size.height - top);
  const auto partAt = [&](bool exists, int place) { return exists ? __ldg(first + place) : float2{}; };
#pragma unroll 6
  for (int y = 0; y < rows; ++y) {
    const bool below = y + blocks.search >= S::blockHeight;
    const int own = y * size.width;
    const float2 parts[]{partAt(true, own), partAt(right, own + toRight), partAt(below, own + toBelow),
                         partAt(right && below, own + toRight + toBelow)};
    // A pixel is its own most alike.
    float2 sum{1, 0};
#pragma unroll
    for (const float2 more : parts) sum = {sum.x + more.x, sum.y + more.y};
    out(x, top + y) = static_cast<float>(__ldg(&in(x, top + y))) + __fdividef(sum.y, sum.x);
  }
}

template <int Patch, class T>
bool filterWith(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out) {
  using S = Shape<Patch>;
  const int search = op.searchRadius;
  const std::size_t sharedBytes = sizeof(float4) * tileStride * (S::blockHeight + 2 * Patch + search) +
                                  sizeof(float2) * SharedSums::rowStride * (S::blockHeight + search);
  if (search > S::blockHeight / 2 || sharedBytes > worker.sharedBytesForEachOf(2)) return false;
  const auto kernel = sumPairs<Patch, T>;
  worker.allowSharedBytes(kernel, worker.sharedBytesForEachOf(2));

  const Size block{S::blockWidth, S::blockHeight};
  const Size covered{out.size.width + 2 * search, out.size.height + search};
  const Size grid = blocksOver(covered, block);
  BlockSums sums{nullptr, block, search, grid.width};
  const auto memory = worker.allocateBytes(grid.pixels() * sums.size().pixels() * sizeof(float2));
  sums.all = static_cast<float2*>(memory.get());
  const double searchSide = 2 * search + 1;
  worker.forEachBand(covered, 12 * searchSide * searchSide, block.height, [&](int top, int rows) {
    worker.launch(kernel, {{grid.width, divideUp(rows, block.height)}, {warpLanes, warps}, sharedBytes},
                  op.input.view<const T>(), op.exponent(), top / block.height, sums);
  });
  worker.launch(takeMeans<Patch, T>, {blocksOver(out.size, block), {warpWidth, 1}}, op.input.view<const T>(), sums,
                out);
  return true;
}

}  // namespace

bool filterInPairs(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out) {
  // With fewer offsets, adding up the blocks' sums costs more than is saved.
  constexpr int leastSearch = 4;
  bool done = false;
  if (op.searchRadius >= leastSearch)
    withPatchRadius<widestPaired>(op.patchRadius, [&](auto patch) {
      constexpr int radius = decltype(patch)::value;
      if (op.input.type() == PixelType::U16) done = filterWith<radius, u16>(worker, op, out);
      if (op.input.type() == PixelType::F32) done = filterWith<radius, float>(worker, op, out);
    });
  return done;
}

}  // namespace cellreel::gpu::patches
