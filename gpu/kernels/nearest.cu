#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

namespace cellreel::gpu {
namespace {

constexpr u16 noRow = 0xFFFF;

/// One word for each 32 pixels of a column.
__global__ void packColumns(View<const u8> mask, u8 feature, View<u32> words) {
  if (!words.size.contains(gridX(), gridY())) return;
  mask = mask.slice(blockZ());
  u32 bits = 0;
#pragma unroll
  for (int bit = 0; bit < 32; ++bit)
    if (const int y = 32 * gridY() + bit; y < mask.size.height && mask(gridX(), y) == feature) bits |= 1U << bit;
  words(gridX(), gridY(), blockZ()) = bits;
}

__global__ void findRows(View<const u32> words, View<u16> rows) {
  constexpr int far = 1 << 20;
  const int x = gridX();
  const int top = 32 * gridY();
  if (!rows.size.contains(x, top)) return;
  words = words.slice(blockZ());
  rows = rows.slice(blockZ());
  int above = -far;
  for (int word = gridY() - 1; word >= 0 && above < 0; --word)
    if (words(x, word) != 0) above = 32 * word + highestBit(words(x, word));
  int beyond = far;
  for (int word = gridY() + 1; word < words.size.height && beyond == far; ++word)
    if (words(x, word) != 0) beyond = 32 * word + __ffs(words(x, word)) - 1;
  u32 bits = words(x, gridY());
  for (int y = top; y < lesser(top + 32, rows.size.height); ++y, bits >>= 1U) {
    if ((bits & 1U) != 0) above = y;
    const int below = bits != 0 ? y + __ffs(bits) - 1 : beyond;
    const int row = below - y < y - above ? below : above;
    rows(x, y) = row < 0 || row == far ? noRow : static_cast<u16>(row);
  }
}

/// Looks outward along the row until no column can be nearer, which takes about a cell's radius.
template <bool InAVolume>
__global__ void searchRows(View<const u16> rows, int reach, int bandTop, View<u32> out) {
  const int x = gridX();
  const int y = bandTop + gridY();
  if (!out.size.contains(x, y)) return;
  const int stackedY = InAVolume ? blockZ() * out.size.height + y : y;
  const u16* row = rows.row(stackedY);
  const auto squaredDistance = [&](int column) {
    const int dy = row[column] - y;
    return row[column] == noRow ? ~0U : static_cast<u32>((column - x) * (column - x) + dy * dy);
  };
  u32 best = squaredDistance(x);
  int found = x;
  const int last = lesser(reach, greater(x, out.size.width - 1 - x));
  for (int dx = 1; dx <= last && static_cast<u32>(dx * dx) <= best; ++dx) {
    const int left = greater(0, x - dx);
    const int right = lesser(out.size.width - 1, x + dx);
    const u32 toLeft = squaredDistance(left);
    const u32 toRight = squaredDistance(right);
    found = toLeft <= best ? left : found;
    best = lesser(best, toLeft);
    found = toRight < best ? right : found;
    best = lesser(best, toRight);
  }
  out(x, stackedY) = best == ~0U ? op::FindNearest::none : op::FindNearest::placeOf(found, row[found]);
}

}  // namespace

Frame findNearest(GpuWorker& worker, const op::FindNearest& op) {
  const Size size = op.mask.size();
  const Size threads{warpLanes, 4};
  const Frame words = worker.allocate(size.withSlices({size.width, divideUp(size.height, 32)}), PixelType::U32);
  const Frame rows = worker.allocate(size, PixelType::U16);
  Frame result = worker.allocate(size, PixelType::U32);
  worker.launch(packColumns, {blocksOver(words.size(), threads), threads}, op.mask.view<const u8>(), op.feature,
                words.view<u32>());
  worker.launch(findRows, {blocksOver(words.size(), threads), threads}, words.view<const u32>(), rows.view<u16>());
  const Size searching{2 * warpLanes, threads.height};
  worker.forEachBand(size, 12.0 * size.depth * lesser(op.reach + 1, size.width), threads.height,
                     [&](int top, int count) {
                       worker.launch(size.isVolume() ? searchRows<true> : searchRows<false>,
                                     {blocksOver(size.withSlices({size.width, count}), searching), searching},
                                     rows.view<const u16>(), op.reach, top, result.view<u32>());
                     });
  return result;
}

}  // namespace cellreel::gpu
