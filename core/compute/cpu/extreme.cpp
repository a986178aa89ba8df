#include <algorithm>

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/shape_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/extreme.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// `other` may lie further on in the same array.
template <class T>
void keepExtremes(T* own, const T* other, std::ptrdiff_t count, bool greatest) {
  const hn::ScalableTag<T> d;
  for (std::ptrdiff_t index = 0; index < count; index += static_cast<std::ptrdiff_t>(hn::Lanes(d))) {
    const auto a = hn::LoadU(d, own + index);
    const auto b = hn::LoadU(d, other + index);
    hn::StoreU(greatest ? hn::Max(a, b) : hn::Min(a, b), d, own + index);
  }
}

/// The runs are sorted by length, so one array of extremes along the rows can grow from each to the next.
template <class T>
void extremeTileAs(const op::ExtremeUnder& op, View<T> out, Tile tile) {
  const std::ptrdiff_t stride = tile.width + 2 * op.radius;
  const std::ptrdiff_t padded = stride * (tile.height + 2 * op.radius);
  std::vector<T> spans(padded + stride + vectorSlack);
  std::vector<T> extremes;
  copyWithMargin(op.input.view<const T>(), tile, op.radius, spans.data(), stride);
  int span = 1;
  for (const op::ShapeRun& run : op.runs) {
    while (span < run.length()) {
      const int step = lesser(span, run.length() - span);
      keepExtremes(spans.data(), &spans[step], padded, op.greatest);
      span += step;
    }
    const T* shifted = &spans[(op.radius + run.dy) * stride + op.radius + run.left];
    if (extremes.empty())
      extremes.assign(shifted, shifted + stride * tile.height + vectorSlack);
    else
      keepExtremes(extremes.data(), shifted, stride * tile.height, op.greatest);
  }
  for (int y = 0; y < tile.height; ++y) std::copy_n(&extremes[y * stride], tile.width, &out(tile.left, tile.top + y));
}

void extremeTile(const op::ExtremeUnder& op, const Frame& result, Tile tile) {
  if (result.type() == PixelType::F32)
    extremeTileAs(op, result.view<float>(), tile);
  else if (result.type() == PixelType::U16)
    extremeTileAs(op, result.view<u16>(), tile);
  else
    extremeTileAs(op, result.view<u8>(), tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(extremeTile);

Frame extremeUnder(CpuWorker& worker, const op::ExtremeUnder& given) {
  constexpr int widestSquareByRows = 20;
  if (given.runs.empty() && given.radius > widestSquareByRows) return given.run(worker);
  op::ExtremeUnder op = given;
  for (int dy = -op.radius; given.runs.empty() && dy <= op.radius; ++dy) op.runs.push_back({dy, -op.radius, op.radius});
  std::ranges::sort(op.runs, {}, &op::ShapeRun::length);
  Frame result = worker.allocate(op.input.size(), op.input.type());
  worker.forEachTile(result.size(), {greater(256, 4 * op.radius), greater(48, 4 * op.radius)},
                     [&](Tile tile) { HWY_DYNAMIC_DISPATCH(extremeTile)(op, result, tile); });
  return result;
}

}  // namespace

void addExtremeKernel(KernelTable& table) {
  table.add(extremeUnder);
}

}  // namespace cellreel::cpu
#endif
