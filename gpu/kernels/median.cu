#include "core/compute/ops/median_networks.hpp"
#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/sliced_median.cuh"

namespace cellreel::gpu {
namespace {

/// Integer pixels go two to a word, so that one instruction orders both.
template <class T>
struct Packing {
  using Word = u32;
  static constexpr int pixels = 2;
  __device__ static Word pack(T first, T second) { return first | static_cast<u32>(second) << 16U; }
  __device__ static T unpack(Word word, int index) { return static_cast<T>(word >> (16 * index)); }
  __device__ static void sort(Word& a, Word& b) {
    const Word low = __vminu2(a, b);
    b = __vmaxu2(a, b);
    a = low;
  }
  __device__ static Word least(Word a, Word b, Word c) { return __vimin3_u16x2(a, b, c); }
  __device__ static Word greatest(Word a, Word b, Word c) { return __vimax3_u16x2(a, b, c); }
  __device__ static Word middle(
      Word a, Word b,
      Word c) {  // Subtracting by a product gives half of the work to the multiplier, which has no other.
    const Word minusOne = -blockDim.z;
    return least(a, b, c) * minusOne + (greatest(a, b, c) * minusOne + (a + b + c));
  }
};

template <>
struct Packing<float> {
  using Word = float;
  static constexpr int pixels = 1;
  __device__ static Word pack(float first, float /*second*/) { return first; }
  __device__ static float unpack(Word word, int /*index*/) { return word; }
  __device__ static void sort(Word& a, Word& b) {
    const Word low = fminf(a, b);
    b = fmaxf(a, b);
    a = low;
  }
  __device__ static Word least(Word a, Word b, Word c) { return fminf(fminf(a, b), c); }
  __device__ static Word greatest(Word a, Word b, Word c) { return fmaxf(fmaxf(a, b), c); }
  __device__ static Word middle(Word a, Word b, Word c) { return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c)); }
};

constexpr int rowsPerThread = 16;

template <class T>
__global__ void median27(View<const T> before, View<const T> now, View<const T> after, View<T> out) {
  using P = Packing<T>;
  using Word = typename P::Word;
  const int x = gridX() * P::pixels;
  const int top = gridY() * rowsPerThread;
  if (!out.size.contains(x, top)) return;
  const View<const T> frames[3] = {before, now, after};
  const auto sortedRow = [&](int y, Word(&row)[9]) {
#pragma unroll
    for (int tap = 0; tap < 9; ++tap) {
      const View<const T> frame{frames[tap / 3].data, out.size};
      row[tap] = P::pack(frame.nearest(x + tap % 3 - 1, y), frame.nearest(x + tap % 3, y));
    }
    network::sort9<P>(row);
  };
  Word rows[4][9];
  sortedRow(top - 1, rows[0]);
  sortedRow(top, rows[1]);
#pragma unroll
  for (int y = 0; y < rowsPerThread; y += 2) {
    const int newer = (y + 2) % 4;
    sortedRow(top + y + 1, rows[newer]);
    sortedRow(top + y + 2, rows[newer + 1]);
    Word medians[2];
    network::twoMediansOf27<P>(rows[2 - newer], rows[3 - newer], rows[newer], rows[newer + 1], medians[0], medians[1]);
#pragma unroll
    for (int i = 0; i < 2 * P::pixels; ++i)
      if (out.size.contains(x + i / 2, top + y + i % 2))
        out(x + i / 2, top + y + i % 2) = P::unpack(medians[i % 2], i / 2);
  }
}

constexpr int tileInside = 64;
constexpr int tileSide = tileInside + 2;
constexpr int passesPerLaunch = 5;
constexpr int tileThreadRows = tileInside / rowsPerThread;

/// Each pass spoils one more ring of the tile. The halves of a word hold two tiles, one above the other.
/// A mirrored border stays mirrored under a 3×3 median and equals the repeated one, so the passes need no border code.
template <class T>
__global__ void __launch_bounds__(tileInside* tileThreadRows) repeatMedian3(View<const T> in, View<T> out, int passes) {
  using P = Packing<T>;
  using Word = typename P::Word;
  __shared__ Word tiles[2][tileSide][tileSide];
  const int good = tileSide - 2 * passes;
  const int left = blockX() * good - passes;
  const int top = blockY() * good * P::pixels - passes;
  const auto loadTile = [&](auto place) {
    constexpr int threads = tileInside * tileThreadRows;
#pragma unroll
    for (int step = 0; step < divideUp(tileSide * tileSide, threads); ++step) {
      const int own = step * threads + threadY() * tileInside + threadX();
      const int index = lesser(own, tileSide * tileSide - 1);
      const int x = place(left + index % tileSide, in.size.width);
      const int y = top + index / tileSide;
      const Word word =
          P::pack(__ldg(&in(x, place(y, in.size.height))), __ldg(&in(x, place(y + good, in.size.height))));
      if (own == index) tiles[0][index / tileSide][index % tileSide] = word;
    }
  };
  // Without a branch between them, all of a thread's loads are under way at once.
  if (lesser(in.size.width, in.size.height) >= 2 * tileSide)
    loadTile([](int index, int size) { return lesser(greater(index, -1 - index), 2 * size - 1 - index); });
  else
    loadTile([](int index, int size) { return mirrored(index, size); });
  const int x = threadX() + 1;
  const int first = threadY() * rowsPerThread + 1;
  for (int pass = 0; pass < passes; ++pass) {
    __syncthreads();
    const auto sortedRow = [&](int y) {
      const Word* at = &tiles[pass % 2][y][x];
      return network::Sorted3<Word>{P::least(at[-1], at[0], at[1]), P::middle(at[-1], at[0], at[1]),
                                    P::greatest(at[-1], at[0], at[1])};
    };
    auto above = sortedRow(first - 1);
    auto level = sortedRow(first);
#pragma unroll
    for (int y = 0; y < rowsPerThread; ++y) {
      const auto below = sortedRow(first + y + 1);
      tiles[1 - pass % 2][first + y][x] =
          P::middle(P::greatest(above.low, level.low, below.low), P::middle(above.middle, level.middle, below.middle),
                    P::least(above.high, level.high, below.high));
      above = level;
      level = below;
    }
  }
  if (x < passes || x >= passes + good) return;
  for (int y = greater(first, passes); y < lesser(first + rowsPerThread, passes + good); ++y)
    for (int half = 0; half < P::pixels; ++half)
      if (out.size.contains(left + x, top + y + half * good))
        out(left + x, top + y + half * good) = P::unpack(tiles[passes % 2][y][x], half);
}

constexpr int bisectedRows = 4;

template <class T>
__global__ void padKeys(View<const T> in, int margin, View<u32> keys) {
  if (!keys.size.contains(gridX(), gridY())) return;
  keys(gridX(), gridY()) = keyOf(in.nearest(gridX() - margin, gridY() - margin));
}

/// Through any frames: each thread finds four medians bit by bit, by counting the keys below a trial value.
template <class T>
__global__ void bisectMedians(View<const u32> keys, int frames, int side, int bandTop, View<T> out) {
  const int x = gridX();
  const int top = bandTop + gridY() * bisectedRows;
  if (!out.size.contains(x, top)) return;
  u32 found[bisectedRows] = {};
  for (u32 bit = 1U << (8 * sizeof(T) - 1); bit != 0; bit >>= 1U) {
    int below[bisectedRows] = {};
    for (int row = 0; row < side + bisectedRows - 1; ++row) {
      u32 trials[bisectedRows];
#pragma unroll
      for (int i = 0; i < bisectedRows; ++i) trials[i] = row >= i && row < side + i ? found[i] | bit : 0;
      for (int frame = 0; frame < frames; ++frame) {
        const u32* line = &keys(x, top + row) + frame * keys.size.pixels();
        for (int dx = 0; dx < side; ++dx) {
          const u32 key = line[dx];
#pragma unroll
          for (int i = 0; i < bisectedRows; ++i) below[i] += key < trials[i] ? 1 : 0;
        }
      }
    }
#pragma unroll
    for (int i = 0; i < bisectedRows; ++i) found[i] |= below[i] <= side * side * frames / 2 ? bit : 0;
  }
#pragma unroll
  for (int i = 0; i < bisectedRows; ++i)
    if (top + i < out.size.height) out(x, top + i) = valueOfKey<T>(found[i]);
}

template <class T>
void medianAs(GpuWorker& worker, const op::Median& op, View<T> out) {
  const Size threads{warpLanes, 4};
  const auto frame = [&](int index) { return op.frames[index].view<const T>(); };
  const auto frames = static_cast<int>(op.frames.size());
  if (op.radius == 1 && frames == 3) {
    worker.launch(median27<T>,
                  {blocksOver(out.size, {threads.width * Packing<T>::pixels, threads.height * rowsPerThread}), threads},
                  frame(0), frame(1), frame(2), out);
    return;
  }
  if (frames == 1 && 2 * op.radius < warpLanes) {
    slicedMedian(worker, frame(0), op.radius, out);
    return;
  }
  const int side = 2 * op.radius + 1;
  const Size padded{out.size.width + side - 1, out.size.height + side + bisectedRows};
  const auto keys = std::static_pointer_cast<u32>(worker.allocateBytes(padded.pixels() * frames * sizeof(u32)));
  for (int index = 0; index < frames; ++index)
    worker.launch(padKeys<T>, {blocksOver(padded, threads), threads}, frame(index), op.radius,
                  View<u32>{keys.get() + index * padded.pixels(), padded});
  const Size block{threads.width, threads.height * bisectedRows};
  worker.forEachBand(out.size, 16.0 * sizeof(T) * side * side * frames, block.height, [&](int top, int rows) {
    worker.launch(bisectMedians<T>, {blocksOver({out.size.width, rows}, block), threads},
                  View<const u32>{keys.get(), padded}, frames, side, top, out);
  });
}

template <class T>
void repeatAs(GpuWorker& worker, const Frame& input, View<T> out, int passes) {
  const int good = tileSide - 2 * passes;
  worker.launch(repeatMedian3<T>,
                {blocksOver(out.size, {good, good * Packing<T>::pixels}), {tileInside, tileThreadRows}},
                input.view<const T>(), out, passes);
}

}  // namespace

Frame repeatedMedian(GpuWorker& worker, const op::RepeatedMedian3& op) {
  Frame result = op.input;
  for (int left = op.repeat; left > 0; left -= passesPerLaunch) {
    const Frame input = std::exchange(result, worker.allocate(result.size(), result.type()));
    const int passes = lesser(left, passesPerLaunch);
    if (result.type() == PixelType::F32)
      repeatAs(worker, input, result.view<float>(), passes);
    else if (result.type() == PixelType::U16)
      repeatAs(worker, input, result.view<u16>(), passes);
    else
      repeatAs(worker, input, result.view<u8>(), passes);
  }
  return result;
}

Frame median(GpuWorker& worker, const op::Median& op) {
  Frame result = worker.allocate(op.frames.front().size(), op.frames.front().type());
  if (result.type() == PixelType::F32)
    medianAs(worker, op, result.view<float>());
  else if (result.type() == PixelType::U16)
    medianAs(worker, op, result.view<u16>());
  else
    medianAs(worker, op, result.view<u8>());
  return result;
}

}  // namespace cellreel::gpu
