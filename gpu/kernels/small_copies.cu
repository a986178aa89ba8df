#include "gpu/gpu_worker.hpp"
#include "gpu/kernels/indices.cuh"

namespace cellreel::gpu {
namespace {

constexpr int copiesPerLaunch = 16;

struct Copies {
  struct {
    const u32* from;
    u32* to;
    int words;
  } each[copiesPerLaunch];
};

/// One row of blocks for each copy.
__global__ void copyWords(const __grid_constant__ Copies copies) {
  const auto& copy = copies.each[blockY()];
  if (gridX() < copy.words) copy.to[gridX()] = copy.from[gridX()];
}

}  // namespace

void GpuWorker::startSmallCopies(const std::vector<std::pair<Frame, Frame>>& waiting) {
  constexpr int threads = 512;

  for (std::size_t next = 0; next < waiting.size();) {
    Copies copies{};
    int count = 0;
    int mostWords = 1;
    for (; count < copiesPerLaunch && next < waiting.size(); ++count) {
      const auto& [from, to] = waiting[next++];
      copies.each[count] = {from.data<const u32>(), to.data<u32>(), static_cast<int>(from.size().pixels())};
      mostWords = greater(mostWords, copies.each[count].words);
    }

    launch(copyWords, {{divideUp(mostWords, threads), count}, {threads, 1}}, copies);
  }
}

}  // namespace cellreel::gpu
