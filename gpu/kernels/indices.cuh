#pragma once

// CUDA's indices as signed numbers, since kernels step to both sides of them.
namespace cellreel::gpu {

__device__ inline int threadX() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int threadY() {
  return static_cast<int>(threadIdx.y);
}
__device__ inline int blockX() {
  return static_cast<int>(blockIdx.x);
}
__device__ inline int blockY() {
  return static_cast<int>(blockIdx.y);
}
__device__ inline int blockZ() {
  return static_cast<int>(blockIdx.z);
}
__device__ inline int gridX() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}
__device__ inline int gridY() {
  return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
}

}  // namespace cellreel::gpu
