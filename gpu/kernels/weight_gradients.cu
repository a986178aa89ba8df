#include <mma.h>

#include "gpu/kernels/kernels.hpp"
#include "gpu/kernels/tensor_images.cuh"

namespace cellreel::gpu {
namespace {

using namespace tensors;

constexpr int tileHeight = 8;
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

  const auto inOrder = [](__half* shared) {
    return [=](int pixel, int half) { return reinterpret_cast<uint4*>(shared) + 2 * pixel + half; };
  };

  wmma::fragment<wmma::accumulator, depth, depth, depth, float> sums;
  wmma::fill_fragment(sums, 0.F);
  float bias = 0;
  for (int tile = blockY(); tile < images * tiles.width * tiles.height; tile += static_cast<int>(gridDim.y)) {
    const int left = tile % tiles.width * depth;
    const int top = tile / tiles.width % tiles.height * tileHeight;
    const int image = tile / tiles.width / tiles.height;
    __syncthreads();
    in.fetch<depth + 2, tileHeight + 2, summingThreads>(image, left - 1, top - 1, firstInput, inOrder(inputs));
    gradient.fetch<depth, tileHeight, summingThreads>(image, left, top, firstOutput, inOrder(outputs));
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
