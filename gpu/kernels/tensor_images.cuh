#pragma once

#include <cuda_pipeline.h>

#include "core/compute/ops/tensor_ops.hpp"
#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

namespace cellreel::gpu::tensors {

/// The side of the matrices that the tensor cores multiply.
constexpr int depth = 16;
constexpr int taps = 9;

__device__ inline void fetchOrClear(uint4* shared, const void* from, bool exists) {
#if __CUDA_ARCH__ >= 800
  asm volatile(
      "cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(static_cast<u32>(__cvta_generic_to_shared(shared))),
      "l"(from), "r"(exists ? 16 : 0)
      : "memory");
#else
  *shared = exists ? *static_cast<const uint4*>(from) : uint4{};
#endif
}

__device__ inline void awaitFetches() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

/// A tensor of halves, as a kernel sees it.
struct Images {
  explicit Images(const op::Tensor& tensor)
      : values(tensor.values.data<__half>()), size(tensor.size), channels(tensor.channels) {}

  __device__ __half* at(int image, int x, int y) const {
    return values + ((static_cast<std::ptrdiff_t>(image) * size.height + y) * size.width + x) * channels;
  }

  /// Starts to copy `depth` channels of a box of pixels, with zeros beyond the image. `placeOf(pixel, half)` says where
  /// the first or second eight of them go.
  template <int Width, int Height, int Threads, class PlaceOf>
  __device__ void fetch(int image, int left, int top, int firstChannel, const PlaceOf& placeOf) const {
    constexpr int rowsAtOnce = Threads / (2 * Width);
    const int half = threadX() % 2;
    const int column = threadX() / 2 % Width;
    const int firstRow = threadX() / (2 * Width);
    if (firstRow >= rowsAtOnce) return;
    const bool isWithin = left + column >= 0 && left + column < size.width;
    const __half* from = at(image, left + column, top + firstRow) + firstChannel + half * 8;
    uint4* to = placeOf(firstRow * Width + column, half);
// Unrolled, its addresses would take the registers that the sums need.
#pragma unroll 1
    for (int y = top + firstRow; y < top + Height; y += rowsAtOnce) {
      fetchOrClear(to, from, isWithin && static_cast<u32>(y) < static_cast<u32>(size.height));
      from += rowsAtOnce * size.width * channels;
      to += placeOf(rowsAtOnce * Width, 0) - placeOf(0, 0);
    }
  }

  __half* values;
  Size size;
  int channels;
};

}  // namespace cellreel::gpu::tensors
