#include <cuda_pipeline.h>
#include <mma.h>

#include "gpu/kernels/indices.cuh"
#include "gpu/kernels/kernels.hpp"

// 3 × 3 convolutions on the tensor cores, in half precision with sums in floats.
namespace cellreel::gpu {
namespace {

/// The side of the matrices that the tensor cores multiply.
constexpr int depth = 16;
constexpr int taps = 9;

struct Images {
  explicit Images(const op::Tensor& tensor)
      : values(tensor.values.data<__half>()), size(tensor.size), channels(tensor.channels) {}

  __device__ __half* at(int image, int x, int y) const {
    return values + ((static_cast<std::size_t>(image) * size.height + y) * size.width + x) * channels;
  }

  /// Starts to copy `depth` channels of a box of pixels, with zeros beyond the image, to rows `Stride` halves apart.
  template <int Width, int Height, int Stride, int Threads>
  __device__ void fetch(__half* shared, int image, int left, int top, int firstChannel) const {
    for (int index = threadX(); index < 2 * Width * Height; index += Threads) {
      const int x = left + index / 2 % Width;
      const int y = top + index / 2 / Width;
      __half* to = shared + index / 2 * Stride + index % 2 * 8;
      if (size.contains(x, y))
        __pipeline_memcpy_async(to, at(image, x, y) + firstChannel + index % 2 * 8, sizeof(uint4));
      else
        *reinterpret_cast<uint4*>(to) = {};
    }
  }

  __half* values;
  Size size;
  int channels;
};

__device__ void awaitFetches() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

/// Four 8 × 8 matrices, whose rows the lanes point to.
template <bool Transposed>
__device__ void loadMatrices(u32 (&to)[4], const __half* row) {
  const auto address = static_cast<u32>(__cvta_generic_to_shared(row));
  if constexpr (Transposed)
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
  else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(address));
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

/// Halves by tap, input and output. Within each `group` of outputs, they are so ordered that the sums which the tensor
/// cores leave with one thread are neighbouring channels.
__global__ void packFilter(const float* weights, op::ConvolutionLayer layer, bool backward, int group, __half* packed) {
  const int inputs = backward ? layer.outputs : layer.inputs;
  const int outputs = backward ? layer.inputs : layer.outputs;
  if (gridX() >= taps * inputs * outputs) return;
  const int column = gridX() % group;
  const int output = gridX() % outputs - column + column % 8 / 2 * (group / 4) + column / 8 * 2 + column % 2;
  const int input = gridX() / outputs % inputs;
  const int tap = gridX() / outputs / inputs;
  packed[gridX()] = weights[layer.first + (backward ? ((taps - 1 - tap) * outputs + output) * inputs + input
                                                    : (tap * inputs + input) * outputs + output)];
}

constexpr int tileWidth = 32;
constexpr int tileHeight = 8;
constexpr int convolvingThreads = 4 * warpLanes;

/// Each block takes a tile of pixels and `Group` outputs, and each of its warps two rows, as four strips of 16 pixels.
template <int Group>
__global__ void __launch_bounds__(convolvingThreads, 3)
    convolveTiles(Images in, const __half* filter, const float* biases, float lowest, Images out) {
  // The eight spare halves spread the rows over the banks.
  constexpr int pixelStride = depth + 8;
  constexpr int filterStride = Group + 8;
  __shared__ alignas(16) __half pixels[(tileHeight + 2) * (tileWidth + 2) * pixelStride];
  __shared__ alignas(16) __half weights[taps * depth * filterStride];

  const int groups = out.channels / Group;
  const int firstOutput = blockX() % groups * Group;
  const int left = blockX() / groups * tileWidth;
  const int tileRows = divideUp(in.size.height, tileHeight);
  const int image = blockY() / tileRows;
  const int top = blockY() % tileRows * tileHeight;
  const int lane = threadX() % warpLanes;
  const int firstRow = 2 * (threadX() / warpLanes);

  float sums[4][Group / 8][4] = {};
  for (int firstInput = 0; firstInput < in.channels; firstInput += depth) {
    __syncthreads();
    in.fetch<tileWidth + 2, tileHeight + 2, pixelStride, convolvingThreads>(pixels, image, left - 1, top - 1,
                                                                            firstInput);
    for (int index = threadX(); index < taps * depth * Group / 8; index += convolvingThreads) {
      const int row = index / (Group / 8);
      const int column = index % (Group / 8) * 8;
      __pipeline_memcpy_async(
          weights + row * filterStride + column,
          filter + (row / depth * in.channels + firstInput + row % depth) * out.channels + firstOutput + column,
          sizeof(uint4));
    }
    awaitFetches();

#pragma unroll
    for (int tap = 0; tap < taps; ++tap) {
      u32 strips[4][4];
#pragma unroll
      for (int strip = 0; strip < 4; ++strip) {
        const int pixel = (firstRow + strip / 2 + tap / 3) * (tileWidth + 2) + strip % 2 * 16 + tap % 3 + lane % 16;
        loadMatrices<false>(strips[strip], pixels + pixel * pixelStride + lane / 16 * 8);
      }
#pragma unroll
      for (int pair = 0; pair < Group / 16; ++pair) {
        u32 part[4];
        loadMatrices<true>(part, weights + (tap * depth + lane % 16) * filterStride + 16 * pair + lane / 16 * 8);
#pragma unroll
        for (int strip = 0; strip < 4; ++strip) {
          multiplyAdd(sums[strip][2 * pair], strips[strip], part[0], part[1]);
          multiplyAdd(sums[strip][2 * pair + 1], strips[strip], part[2], part[3]);
        }
      }
    }
  }

  struct alignas(Group >= 32 ? 16 : 8) Share {
    __half2 pairs[Group / 8];
  };
  const int firstOwn = firstOutput + lane % 4 * (Group / 4);
#pragma unroll
  for (int part = 0; part < 8; ++part) {
    const int strip = part / 2;
    const int x = left + strip % 2 * 16 + part % 2 * 8 + lane / 4;
    const int y = top + firstRow + strip / 2;
    const auto finished = [&](int pair, int which) {
      constexpr float largestHalf = 65504;
      const float bias = biases != nullptr ? __ldg(biases + firstOwn + 2 * pair + which) : 0;
      return clamped(sums[strip][pair][part % 2 * 2 + which] + bias, lowest, largestHalf);
    };
    Share share;
#pragma unroll
    for (int pair = 0; pair < Group / 8; ++pair)
      share.pairs[pair] = __floats2half2_rn(finished(pair, 0), finished(pair, 1));
    if (out.size.contains(x, y)) *reinterpret_cast<Share*>(out.at(image, x, y) + firstOwn) = share;
  }
}

constexpr int summingThreads = taps * warpLanes;

/// Each block takes 16 inputs, 16 outputs and its share of the tiles, and each of its warps one tap. Each share has
/// gradients of its own, so that no sum depends on the order of the blocks.
__global__ void __launch_bounds__(summingThreads)
    sumWeightGradients(Images in, Images gradient, int images, op::ConvolutionLayer layer, float* shares) {
  namespace wmma = nvcuda::wmma;
  __shared__ alignas(32) __half inputs[(tileHeight + 2) * (depth + 2) * depth];
  __shared__ alignas(32) __half outputs[tileHeight * depth * depth];
  const int firstInput = blockX() / (layer.outputs / depth) * depth;
  const int firstOutput = blockX() % (layer.outputs / depth) * depth;
  const int tap = threadX() / warpLanes;
  const bool sumsBiases = firstInput == 0 && threadX() < depth;
  const Size tiles{divideUp(in.size.width, depth), divideUp(in.size.height, tileHeight)};

  wmma::fragment<wmma::accumulator, depth, depth, depth, float> sums;
  wmma::fill_fragment(sums, 0.F);
  float bias = 0;
  for (int tile = blockY(); tile < images * tiles.width * tiles.height; tile += static_cast<int>(gridDim.y)) {
    const int left = tile % tiles.width * depth;
    const int top = tile / tiles.width % tiles.height * tileHeight;
    const int image = tile / tiles.width / tiles.height;
    __syncthreads();
    in.fetch<depth + 2, tileHeight + 2, depth, summingThreads>(inputs, image, left - 1, top - 1, firstInput);
    gradient.fetch<depth, tileHeight, depth, summingThreads>(outputs, image, left, top, firstOutput);
    awaitFetches();
    for (int row = 0; row < tileHeight; ++row) {
      wmma::fragment<wmma::matrix_a, depth, depth, depth, __half, wmma::col_major> shifted;
      wmma::fragment<wmma::matrix_b, depth, depth, depth, __half, wmma::row_major> own;
      wmma::load_matrix_sync(shifted, inputs + ((row + tap / 3) * (depth + 2) + tap % 3) * depth, depth);
      wmma::load_matrix_sync(own, outputs + row * depth * depth, depth);
      wmma::mma_sync(sums, shifted, own, sums);
    }
    for (int pixel = 0; sumsBiases && pixel < tileHeight * depth; ++pixel)
      bias += static_cast<float>(outputs[pixel * depth + threadX()]);
  }

  float* share = shares + blockY() * (layer.end() - layer.first);
  wmma::store_matrix_sync(share + (tap * layer.inputs + firstInput) * layer.outputs + firstOutput, sums, layer.outputs,
                          wmma::mem_row_major);
  if (sumsBiases) share[layer.firstBias() - layer.first + firstOutput + threadX()] = bias;
}

__global__ void addShares(View<const float> shares, float* sums) {
  if (gridX() >= shares.size.width) return;
  float sum = 0;
  for (int share = 0; share < shares.size.height; ++share) sum += shares(gridX(), share);
  sums[gridX()] = sum;
}

}  // namespace

op::Tensor convolve(GpuWorker& worker, const op::Convolve& op) {
  using Mode = op::Convolve::Mode;
  const op::Tensor& input = op.input;
  op::Tensor result = op::allocateTensor(worker, input.count, input.size, op.resultChannels());
  const int group = lesser(result.channels, 64);
  const int weights = taps * op.layer.inputs * op.layer.outputs;
  const Frame packed = worker.allocate({weights, 1}, PixelType::U16);
  worker.launch(packFilter, {{divideUp(weights, 256), 1}, {256, 1}}, op.weights.data<const float>(), op.layer,
                op.mode == Mode::Backward, group, packed.data<__half>());

  const Size tiles = blocksOver(input.size, {tileWidth, tileHeight});
  const auto kernel = group == 64 ? convolveTiles<64> : (group == 32 ? convolveTiles<32> : convolveTiles<16>);
  worker.launch(kernel, {{tiles.width * result.channels / group, tiles.height * input.count}, {convolvingThreads, 1}},
                Images(input), packed.data<const __half>(),
                op.mode == Mode::Backward ? nullptr : op.weights.data<const float>() + op.layer.firstBias(),
                op.mode == Mode::Rectified ? 0.F : -65504.F, Images(result));
  return result;
}

Frame findWeightGradients(GpuWorker& worker, const op::FindWeightGradients& op) {
  constexpr int wantedBlocks = 512;
  const int pairs = op.layer.inputs * op.layer.outputs / (depth * depth);
  const Frame shares =
      worker.allocate({op.layer.end() - op.layer.first, clamped(wantedBlocks / pairs, 1, 64)}, PixelType::F32);
  worker.launch(sumWeightGradients, {{pairs, shares.height()}, {summingThreads, 1}}, Images(op.input),
                Images(op.outputGradient), op.input.count, op.layer, shares.data<float>());
  worker.launch(addShares, {{divideUp(shares.width(), 256), 1}, {256, 1}}, shares.view<const float>(),
                op.gradients.data<float>() + op.layer.first);
  return op.gradients;
}

}  // namespace cellreel::gpu
