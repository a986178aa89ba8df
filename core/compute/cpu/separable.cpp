#include <algorithm>

#include "core/compute/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/separable.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Filters `width` pixels along taps that lie `step` apart.
void convolveRun(const float* in, std::ptrdiff_t step, const std::vector<float>& weights, int width, float* out) {
  const hn::ScalableTag<float> d;
  constexpr int together = 4;  // independent sums hide the latency of each
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(d));
  for (std::ptrdiff_t x = 0; x < width; x += together * lanes) {
    hn::Vec<decltype(d)> centres[together];
    hn::Vec<decltype(d)> sums[together];
    for (int i = 0; i < together; ++i) {
      centres[i] = hn::LoadU(d, in + x + i * lanes);
      sums[i] = hn::Zero(d);
    }
    std::ptrdiff_t distance = 0;
    for (const float weight : weights) {
      distance += step;
      for (int i = 0; i < together; ++i) {
        const float* at = in + x + i * lanes;
        const auto pair =
            hn::Add(hn::Sub(hn::LoadU(d, at - distance), centres[i]), hn::Sub(hn::LoadU(d, at + distance), centres[i]));
        sums[i] = hn::MulAdd(hn::Set(d, weight), pair, sums[i]);
      }
    }
    for (int i = 0; i < together; ++i) hn::StoreU(hn::Add(centres[i], sums[i]), d, out + x + i * lanes);
  }
}

void separableTile(const FloatView& in, const std::vector<float>& weights, View<float> out, Tile tile) {
  const int radius = static_cast<int>(weights.size());
  const std::ptrdiff_t stride = divideUp(tile.width, vectorSlack) * vectorSlack + 16;
  std::vector<float> line(stride + 2L * radius);
  std::vector<float> rows(stride * (tile.height + 2 * radius));
  const int left = tile.left - radius;
  const int begin = greater(0, -left);
  const int end = lesser(tile.width + 2 * radius, in.size.width - left);
  for (int y = 0; y < tile.height + 2 * radius; ++y) {
    const int row = clamped(tile.top - radius + y, 0, in.size.height - 1);
    std::fill_n(line.begin(), begin, in(0, row));
    for (int x = begin; x < end; ++x) line[x] = in(left + x, row);
    std::fill(line.begin() + end, line.end(), in(in.size.width - 1, row));
    convolveRun(&line[radius], 1, weights, tile.width, &rows[y * stride]);
  }
  for (int y = 0; y < tile.height; ++y) {
    convolveRun(&rows[(y + radius) * stride], stride, weights, tile.width, line.data());
    std::copy_n(line.begin(), tile.width, &out(tile.left, tile.top + y));
  }
}

/// In place, for `count` pixels of each slice from `first` on.
void convolveDepth(const std::vector<float>& weights, View<float> volume, std::size_t first, int count) {
  const int radius = static_cast<int>(weights.size());
  const int depth = volume.size.depth;
  const std::ptrdiff_t stride = divideUp(count, vectorSlack) * vectorSlack + 16;
  std::vector<float> line(stride);
  std::vector<float> rows(stride * (depth + 2 * radius));
  for (int z = -radius; z < depth + radius; ++z)
    std::copy_n(volume.slice(clamped(z, 0, depth - 1)).data + first, count, &rows[(z + radius) * stride]);
  for (int z = 0; z < depth; ++z) {
    convolveRun(&rows[(z + radius) * stride], stride, weights, count, line.data());
    std::copy_n(line.begin(), count, volume.slice(z).data + first);
  }
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(separableTile);
HWY_EXPORT(convolveDepth);

}  // namespace

Frame separable(CpuWorker& worker, const op::Separable& op) {
  Frame result = worker.allocate(op.input.size(), PixelType::F32);
  // Tall tiles for wide kernels, since each tile filters its margin rows again.
  // Wide ones otherwise, since memory gives long rows faster.
  const auto radius = static_cast<int>(op.weights.size());
  const Size tileSize = radius <= 16 && result.width() > 1024 ? Size{512, 128} : Size{128, greater(256, 16 * radius)};
  parallelFor(result.depth(), [&](int z) {
    worker.forEachTile(result.size().slice(), tileSize, [&](Tile tile) {
      HWY_DYNAMIC_DISPATCH(separableTile)(op.input.floats().slice(z), op.weights, result.view<float>().slice(z), tile);
    });
  });
  if (op.depthWeights.empty()) return result;
  worker.forEachTile({static_cast<int>(result.size().slice().pixels()), 1}, {1024, 1}, [&](Tile tile) {
    HWY_DYNAMIC_DISPATCH(convolveDepth)(op.depthWeights, result.view<float>(), tile.left, tile.width);
  });
  return result;
}

}  // namespace cellreel::cpu
#endif
