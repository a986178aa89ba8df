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

  __device__ void add(int left, int y, const float2 (&more)[columns]) const {
    float2 old[columns];
#pragma unroll
    for (int column = 0; column < columns; ++column) old[column] = (&at(left + column, y))[threadX()];
#pragma unroll
    for (int column = 0; column < columns; ++column)
      (&at(left + column, y))[threadX()] = {old[column].x + more[column].x, old[column].y + more[column].y};
  }
};

/// All offsets with one dx. The barriers keep the warps' rows apart.
template <int Patch>
__device__ __forceinline__ void addColumnOfOffsets(PatchSums<Patch>& near, SharedSums shared, const float4* shifted,
                                                   int dx, int search, op::NonLocalMeans::Exponent exponent,
                                                   bool counts) {
  using S = Shape<Patch>;
  const int firstRow = threadY() * S::rows;
  float2 far[S::rows][columns] = {};
#pragma unroll 1
  for (int dy = dx > 0 ? 0 : 1; dy <= search; ++dy) {
    near.addOffset(shifted + dy * tileStride, exponent, [&](int row, int column, float weight, float difference) {
      if (row + 1 == S::rows)
        far[row][column] = {weight, -weight * difference};
      else
        far[row][column] = {far[row + 1][column].x + weight, fmaf(-weight, difference, far[row + 1][column].y)};
    });
    if (counts) shared.add(dx + search, firstRow + dy, far[0]);
    __syncthreads();
  }
#pragma unroll
  for (int row = 1; row < S::rows; ++row)
    if (counts) shared.add(dx + search, firstRow + search + row, far[row]);
  __syncthreads();
}

template <int Patch>
__global__ void __launch_bounds__(warps* warpLanes, 2)
    sumPairs(FloatView in, op::NonLocalMeans::Exponent exponent, int firstBlockRow, BlockSums out) {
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

  PatchSums<Patch> near(in, left + threadX() * columns, top + firstRow);
  for (int remainder = 0; remainder < columns; ++remainder) {
    loadTile(in, left - search + remainder, top - Patch, tileRows, tile);
#pragma unroll 1
    for (int step = 0; remainder + step * columns <= 2 * search; ++step)
      addColumnOfOffsets(near, shared, tile + firstRow * tileStride + threadX() + step,
                         remainder + step * columns - search, search, exponent, counts);
  }

#pragma unroll
  for (int row = 0; row < S::rows; ++row) {
    float2 own[columns];
#pragma unroll
    for (int column = 0; column < columns; ++column)
      own[column] = {near.weights[row][column], near.shifts[row][column]};
    if (counts) shared.add(search, firstRow + row, own);
  }
  __syncthreads();
  const View<float2> sums = out.of(blockX(), firstBlockRow + blockY());
  for (int y = threadY(); y < sums.size.height; y += warps)
    for (int x = threadX(); x < sums.size.width; x += warpLanes) sums(x, y) = shared.at(margin + x, y);
}

template <int Patch>
struct MeanOfSums {
  FloatView in;
  BlockSums blocks;

  __device__ float operator()(int x, int y) const {
    using S = Shape<Patch>;
    const int u = x + 2 * blocks.search;
    const int v = y + blocks.search;
    // The search reaches less far than a block is wide or high, so a pixel lies in at most two along each axis. All
    // four loads start before any is needed.
    const int column = x / S::blockWidth;
    const int row = y / S::blockHeight;
    const Size size = blocks.size();
    const float2* first = &blocks.of(column, row)(u - column * S::blockWidth, v - row * S::blockHeight);
    const int toRight = size.width * size.height - S::blockWidth;
    const int toBelow = blocks.across * size.width * size.height - S::blockHeight * size.width;
    const bool right = u >= (column + 1) * S::blockWidth;
    const bool below = v >= (row + 1) * S::blockHeight;
    const float2 parts[]{*first, right ? first[toRight] : float2{}, below ? first[toBelow] : float2{},
                         right && below ? first[toRight + toBelow] : float2{}};
    // A pixel is its own most alike.
    float2 sum{1, 0};
#pragma unroll
    for (const float2 more : parts) sum = {sum.x + more.x, sum.y + more.y};
    return in(x, y) + sum.y / sum.x;
  }
};

template <int Patch>
bool filterWith(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out) {
  using S = Shape<Patch>;
  const int search = op.searchRadius;
  const std::size_t sharedBytes = sizeof(float4) * tileStride * (S::blockHeight + 2 * Patch + search) +
                                  sizeof(float2) * SharedSums::rowStride * (S::blockHeight + search);
  constexpr std::size_t takenByTheDriver = 1024;
  if (search > S::blockHeight / 2 || 2 * (sharedBytes + takenByTheDriver) > worker.sharedBytesOfAMultiprocessor())
    return false;
  const auto mostSharedBytes = static_cast<int>(worker.sharedBytesOfAMultiprocessor() / 2);
  check(cudaFuncSetAttribute(sumPairs<Patch>, cudaFuncAttributeMaxDynamicSharedMemorySize, mostSharedBytes));

  const Size block{S::blockWidth, S::blockHeight};
  const Size covered{out.size.width + 2 * search, out.size.height + search};
  const Size grid = blocksOver(covered, block);
  BlockSums sums{nullptr, block, search, grid.width};
  const auto memory = worker.allocateBytes(grid.pixels() * sums.size().pixels() * sizeof(float2));
  sums.all = static_cast<float2*>(memory.get());
  const double searchSide = 2 * search + 1;
  worker.forEachBand(covered, 12 * searchSide * searchSide, block.height, [&](int top, int rows) {
    worker.launch(sumPairs<Patch>, {{grid.width, divideUp(rows, block.height)}, {warpLanes, warps}, sharedBytes},
                  op.input.floats(), op.exponent(), top / block.height, sums);
  });
  worker.fill(out, MeanOfSums<Patch>{op.input.floats(), sums});
  return true;
}

}  // namespace

bool filterInPairs(GpuWorker& worker, const op::NonLocalMeans& op, View<float> out) {
  // With fewer offsets, adding up the blocks' sums costs more than is saved.
  constexpr int leastSearch = 4;
  bool done = false;
  if (op.searchRadius >= leastSearch)
    withPatchRadius<widestPaired>(op.patchRadius,
                                  [&](auto patch) { done = filterWith<decltype(patch)::value>(worker, op, out); });
  return done;
}

}  // namespace cellreel::gpu::patches
