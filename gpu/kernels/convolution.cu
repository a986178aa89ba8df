#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/tensor_images.cuh"

// 3 × 3 convolutions on the tensor cores, in half precision with sums in floats.
namespace cellreel::gpu {
namespace {

using namespace tensors;

/// Four 8 × 8 matrices, whose rows the lanes point to.
__device__ void loadMatrices(u32 (&to)[4], const uint4* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(static_cast<u32>(__cvta_generic_to_shared(row))));
}

constexpr float largestHalf = 65504;

// Halves travel as words, since the compiler copies `__half2` one by one.
__device__ __half2 halvesOf(u32 word) {
  return reinterpret_cast<const __half2&>(word);
}
__device__ u32 wordOf(__half2 halves) {
  return reinterpret_cast<const u32&>(halves);
}

/// 16 pixels × 16 inputs, times 16 inputs × 8 outputs.
__device__ void multiplyAdd(float (&sums)[4], const u32 (&pixels)[4], u32 lowInputs, u32 highInputs) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(pixels[0]), "r"(pixels[1]), "r"(pixels[2]), "r"(pixels[3]), "r"(lowInputs), "r"(highInputs));
#else
#pragma unroll
  for (int half = 0; half < 2; ++half)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(pixels[2 * half]), "r"(pixels[2 * half + 1]), "r"(half == 0 ? lowInputs : highInputs));
#endif
}

/// So many outputs of a pixel are written by four threads at once.
CELLREEL_PORTABLE constexpr int writtenTogetherIn(int group) {
  return lesser(group, 32);
}

/// Halves in the order in which the threads read them: by group of outputs, 16 inputs, tap, 16 outputs and lane. The
/// outputs are so shuffled that the sums which the tensor cores leave with one thread are neighbouring channels.
__global__ void packFilter(const float* weights, op::ConvolutionLayer layer, bool backward, int group, __half* packed) {
  const int inputs = backward ? layer.outputs : layer.inputs;
  const int outputs = backward ? layer.inputs : layer.outputs;
  if (gridX() >= taps * inputs * outputs) return;
  const int own = gridX() % 8;
  const int lane = gridX() / 8 % warpLanes;
  const int eight = gridX() % (depth * group) / (depth * depth) * 2 + own / 4;
  const int tap = gridX() / (depth * group) % taps;
  const int input = gridX() / (depth * group * taps) * depth % inputs + own / 2 % 2 * 8 + lane % 4 * 2 + own % 2;
  const int together = writtenTogetherIn(group);
  const int output = gridX() / (group * taps * inputs) * group + 8 * eight / together * together +
                     lane / 8 * (together / 4) + eight % (together / 8) * 2 + lane / 4 % 2;
  packed[gridX()] = weights[layer.first + (backward ? ((taps - 1 - tap) * outputs + output) * inputs + input
                                                    : (tap * inputs + input) * outputs + output)];
}

constexpr int stripWidth = 16;
constexpr int stripHeight = 4;
constexpr int tileWidth = 2 * stripWidth;

/// What a block holds of 16 inputs. Each of its warps takes one strip of its tile.
template <int Group, int Warps, bool AddsCoarse>
struct Stock {
  static constexpr int threads = Warps * warpLanes;
  static constexpr int tileHeight = Warps / 2 * stripHeight;

  /// The first and the second eight inputs lie apart, so that no access meets a bank twice.
  template <int Width, int Height>
  struct Box {
    uint4 eights[2][Width * Height / 8 * 8 + 12];

    __device__ void fetch(Images from, int image, int left, int top, int firstInput) {
      from.fetch<Width, Height, threads>(image, left, top, firstInput,
                                         [this](int pixel, int half) { return &eights[half][pixel]; });
    }
    /// Each lane names one of 16 pixels.
    __device__ void load(u32 (&to)[4], int x, int y) const {
      loadMatrices(to, &eights[threadX() % warpLanes / 16][y * Width + x]);
    }
  };

  Box<tileWidth + 2, tileHeight + 2> fine;
  Box<tileWidth / 2 + 2, AddsCoarse ? tileHeight / 2 + 2 : 0> coarse;
  uint4 filter[taps][Group / 16][warpLanes];
};

struct Convolution {
  Images in;
  /// Added to the input with each pixel doubled, where the kernel says so.
  Images coarse;
  const uint4* filter;
  const float* biases;
  float lowest;
  Images out;
  /// Optional: it gets the greatest of each 2 × 2 outputs.
  Images pooled;
};

/// One warp's sums.
template <int Group>
struct Strip {
  static constexpr int together = writtenTogetherIn(Group);
  /// Of outputs, in a thread's share of those.
  static constexpr int pairs = together / 8;

  float sums[stripHeight][Group / 8][4];

  __device__ __forceinline__ void start(const float* biases, int firstOutput) {
#pragma unroll
    for (int eight = 0; eight < Group / 8; ++eight) {
      const int own = firstOutput + eight / pairs * together + 2 * (threadX() % 4 * pairs + eight % pairs);
      const float2 bias = biases != nullptr ? __ldg(reinterpret_cast<const float2*>(biases + own)) : float2{};
#pragma unroll
      for (int place = 0; place < 4 * stripHeight; ++place)
        sums[place / 4][eight][place % 4] = place % 2 == 0 ? bias.x : bias.y;
    }
  }

  /// `left` and `top` are its place in the tile. Each row of pixels is loaded once for the three taps that read it.
  template <int Warps, bool AddsCoarse>
  __device__ __forceinline__ void add(const Stock<Group, Warps, AddsCoarse>& stock, int left, int top) {
    const int lane = threadX() % warpLanes;
#pragma unroll
    for (int dx = 0; dx < 3; ++dx) {
      const int x = left + dx + lane % 16;
      u32 rows[stripHeight + 2][4];
      u32 coarse[4];
#pragma unroll
      for (int row = 0; row < stripHeight + 2; ++row) {
        stock.fine.load(rows[row], x, top + row);
        if (AddsCoarse && (row == 0 || row % 2 == 1)) stock.coarse.load(coarse, (x + 1) / 2, top / 2 + (row + 1) / 2);
#pragma unroll
        for (int part = 0; AddsCoarse && part < 4; ++part)
          rows[row][part] = wordOf(halvesOf(rows[row][part]) + halvesOf(coarse[part]));
      }
#pragma unroll
      for (int step = 0; step < 3 * Group / 16; ++step) {
        const int dy = step / (Group / 16);
        const int pair = step % (Group / 16);
        const uint4 weights = stock.filter[3 * dy + dx][pair][lane];
#pragma unroll
        for (int row = 0; row < stripHeight; ++row) {
          multiplyAdd(sums[row][2 * pair], rows[row + dy], weights.x, weights.y);
          multiplyAdd(sums[row][2 * pair + 1], rows[row + dy], weights.z, weights.w);
        }
      }
    }
  }

  /// `left` and `top` are its place in the image.
  __device__ __forceinline__ void write(const Convolution& work, int image, int left, int top, int firstOutput) const {
    struct alignas(pairs * sizeof(u32)) Share {
      u32 at[pairs];
    };
    const int lane = threadX() % warpLanes;
    const int x = left + lane / 4;
    const __half2 lowest = __float2half2_rn(work.lowest);
    const __half2 highest = __float2half2_rn(largestHalf);
    __half* const fine = work.out.at(image, x, top) + firstOutput + lane % 4 * 2 * pairs;
    __half* const pooled = work.pooled.at(image, x / 2, top / 2) + firstOutput + lane % 4 * 2 * pairs;
#pragma unroll
    for (int part = 0; part < stripHeight * Group / together; ++part) {
      const int right = part % 2 * 8;
      const int upper = part / 2 % 2 * 2;
      const int lot = part / stripHeight;
      Share shares[2];
#pragma unroll
      for (int row = upper; row < upper + 2; ++row) {
#pragma unroll
        for (int pair = 0; pair < pairs; ++pair) {
          const float* own = &sums[row][lot * pairs + pair][right / 4];
          shares[row % 2].at[pair] = wordOf(__hmin2(__hmax2(__floats2half2_rn(own[0], own[1]), lowest), highest));
        }
        if (x + right < work.out.size.width && top + row < work.out.size.height)
          *reinterpret_cast<Share*>(fine + (row * work.out.size.width + right) * work.out.channels + lot * together) =
              shares[row % 2];
      }
      if (work.pooled.values == nullptr) continue;
#pragma unroll
      for (int pair = 0; pair < pairs; ++pair) {
        const __half2 ofColumn = __hmax2(halvesOf(shares[0].at[pair]), halvesOf(shares[1].at[pair]));
        shares[0].at[pair] = wordOf(__hmax2(ofColumn, __shfl_xor_sync(wholeWarp, ofColumn, 4)));
      }
      if (x % 2 == 0 && work.pooled.size.contains((x + right) / 2, (top + upper) / 2))
        *reinterpret_cast<Share*>(pooled + (upper * work.pooled.size.width + right) / 2 * work.out.channels +
                                  lot * together) = shares[0];
    }
  }
};

/// On one multiprocessor, by the registers that they need.
constexpr int blocksThatFit(int group, bool addsCoarse) {
  return group == 64 && !addsCoarse ? 3 : 2;
}

/// The widest group has no registers to spare for a loop over tiles.
CELLREEL_PORTABLE constexpr int mostTilesOf(int group) {
  return group == 64 ? 1 : 8;
}

/// Each block takes `Group` outputs of a column of `tiles`. With two `stocks`, one is fetched while the other is used.
template <int Group, int Warps, bool AddsCoarse>
__global__ void __launch_bounds__(Warps* warpLanes, blocksThatFit(Group, AddsCoarse))
    convolveTiles(const __grid_constant__ Convolution work, int tiles, int stocks) {
  using Own = Stock<Group, Warps, AddsCoarse>;
  extern __shared__ uint4 memory[];
  const int groups = work.out.channels / Group;
  const int firstOutput = blockX() % groups * Group;
  const int left = blockX() / groups * tileWidth;
  const int turns = work.in.channels / depth;
  const int ownTiles =
      mostTilesOf(Group) == 1 ? 1 : lesser(tiles, divideUp(work.in.size.height, Own::tileHeight) - blockY() * tiles);
  const int steps = turns * ownTiles;
  const auto topAt = [&](int step) { return (blockY() * tiles + (step >> highestBit(turns))) * Own::tileHeight; };
  const auto stockAt = [&](int step) -> Own& { return reinterpret_cast<Own*>(memory)[step & (stocks - 1)]; };
  const auto fetch = [&](int step) {
    constexpr int words = sizeof(Own::filter) / sizeof(uint4);
    const int turn = step & (turns - 1);
    Own& stock = stockAt(step);
    stock.fine.fetch(work.in, blockZ(), left - 1, topAt(step) - 1, turn * depth);
    if (AddsCoarse) stock.coarse.fetch(work.coarse, blockZ(), left / 2 - 1, topAt(step) / 2 - 1, turn * depth);
    // A small filter stays in the stocks from tile to tile.
    if (turns <= stocks && step >= stocks) return;
    const uint4* filter = work.filter + (firstOutput / Group * turns + turn) * words + threadX();
#pragma unroll
    for (int word = 0; word < words; word += Own::threads)
      if (word + threadX() < words) fetchOrClear(&stock.filter[0][0][0] + word + threadX(), filter + word, true);
  };

  const int stripLeft = threadX() / warpLanes % 2 * stripWidth;
  const int stripTop = threadX() / warpLanes / 2 * stripHeight;
  if (stocks == 2) fetch(0);
  for (int tile = 0, step = 0; tile < ownTiles; ++tile) {
    Strip<Group> strip;
    strip.start(work.biases, firstOutput);
    for (int turn = 0; turn < turns; ++turn, ++step) {
      if (stocks == 1) {
        __syncthreads();
        fetch(step);
      }
      awaitFetches();
      if (stocks == 2 && step + 1 < steps) fetch(step + 1);
      strip.add(stockAt(step), stripLeft, stripTop);
    }
    strip.write(work, blockZ(), left + stripLeft, topAt(step - 1) + stripTop, firstOutput);
  }
}

template <int Group, bool AddsCoarse>
void launchTiles(GpuWorker& worker, const Convolution& work, int images) {
  constexpr int warps = Group == 64 ? 4 : 8;
  using Own = Stock<Group, warps, AddsCoarse>;
  const auto kernel = convolveTiles<Group, warps, AddsCoarse>;
  const std::size_t room = worker.sharedBytesForEachOf(blocksThatFit(Group, AddsCoarse));
  const int stocks = 2 * sizeof(Own) <= room ? 2 : 1;
  worker.allowSharedBytes(kernel, greater(room, sizeof(Own)));
  const Size grid{divideUp(work.in.size.width, tileWidth) * work.out.channels / Group,
                  divideUp(work.in.size.height, Own::tileHeight), images};
  // Several tiles to a block hide each other's fetches, while there are blocks enough to end evenly.
  const int atOnce = blocksThatFit(Group, AddsCoarse) * worker.multiprocessors();
  const int tiles = clamped(static_cast<int>((grid.pixels() + atOnce - 1) / atOnce), 1, mostTilesOf(Group));
  worker.launch(kernel, {{grid.width, divideUp(grid.height, tiles), images}, {Own::threads, 1}, stocks * sizeof(Own)},
                work, tiles, stocks);
}

template <bool AddsCoarse>
op::Tensor convolveWith(GpuWorker& worker, const op::Convolve& op, const op::Tensor& coarse, const op::Tensor& pooled) {
  using Mode = op::Convolve::Mode;
  op::Tensor result = op::allocateTensor(worker, op.input.count, op.input.size, op.resultChannels());
  const int group = lesser(result.channels, 64);
  const int weights = taps * op.layer.inputs * op.layer.outputs;
  const Frame packed = worker.allocate({weights, 1}, PixelType::U16);
  worker.launch(packFilter, {{divideUp(weights, 256), 1}, {256, 1}}, op.weights.data<const float>(), op.layer,
                op.mode == Mode::Backward, group, packed.data<__half>());
  const Convolution work{Images(op.input),
                         Images(coarse),
                         packed.data<const uint4>(),
                         op.mode == Mode::Backward ? nullptr : op.weights.data<const float>() + op.layer.firstBias(),
                         op.mode == Mode::Rectified ? 0.F : -largestHalf,
                         Images(result),
                         Images(pooled)};
  const auto launch = group == 64 ? launchTiles<64, AddsCoarse>
                                  : (group == 32 ? launchTiles<32, AddsCoarse> : launchTiles<16, AddsCoarse>);
  launch(worker, work, result.count);
  return result;
}

}  // namespace

op::Tensor convolve(GpuWorker& worker, const op::Convolve& op) {
  return convolveWith<false>(worker, op, {}, {});
}

op::Tensor addAndConvolve(GpuWorker& worker, const op::AddAndConvolve& op) {
  return convolveWith<true>(worker, op.convolve, op.coarse, {});
}

op::FineAndPooled convolveAndPool(GpuWorker& worker, const op::ConvolveAndPool& op) {
  const op::Tensor pooled = op.allocatePooled(worker);
  return {convolveWith<false>(worker, op.convolve, {}, pooled), pooled};
}

}  // namespace cellreel::gpu
