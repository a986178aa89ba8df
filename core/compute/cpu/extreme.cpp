#include <algorithm>

#include "core/compute/cpu/kernels.hpp"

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

/// The same without reaching past `count`. `out` may be `a`.
template <class T>
void extremesOfRows(const T* a, const T* b, int count, bool greatest, T* out) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  int x = 0;
  for (; x + lanes <= count; x += lanes) {
    const auto first = hn::LoadU(d, a + x);
    const auto second = hn::LoadU(d, b + x);
    hn::StoreU(greatest ? hn::Max(first, second) : hn::Min(first, second), d, out + x);
  }
  for (; x < count; ++x) out[x] = greatest ? greater(a[x], b[x]) : lesser(a[x], b[x]);
}

/// After van Herk: down the columns, the windows of a block of rows all hold one pivot row, so each is a run up from
/// that and a run down from it. Along a row, spans then double.
template <class T>
void squareBandAs(const op::ExtremeUnder& op, View<T> out, Tile band) {
  const auto in = op.input.view<const T>();
  const auto rowAt = [&](int y) { return in.row(clamped(y, 0, in.size.height - 1)); };
  const int side = 2 * op.radius + 1;
  const int width = band.width;
  std::vector<T> running(width);
  std::vector<T> line(width + 2 * side + vectorSlack);
  for (int top = band.top; top < band.top + band.height; top += side) {
    const int end = lesser(top + side, band.top + band.height);
    const T* pivot = rowAt(top + op.radius);
    const T* upward = pivot;
    for (int y = top + side - 1; y >= top; --y) {
      T* next = y < end ? out.row(y) : running.data();
      extremesOfRows(upward, rowAt(y - op.radius), width, op.greatest, next);
      upward = next;
    }
    for (int y = top; y < end; ++y) {
      extremesOfRows(y == top ? pivot : running.data(), rowAt(y + op.radius), width, op.greatest, running.data());
      T* middle = &line[op.radius];
      extremesOfRows(running.data(), out.row(y), width, op.greatest, middle);
      std::fill_n(line.data(), op.radius, middle[0]);
      std::fill_n(middle + width, op.radius, middle[width - 1]);
      int span = 1;
      for (; 2 * span < side; span *= 2) keepExtremes(line.data(), &line[span], width + side - 2 * span, op.greatest);
      extremesOfRows(line.data(), &line[side - span], width, op.greatest, out.row(y));
    }
  }
}

template <class T>
void tileAs(const op::ExtremeUnder& op, const Frame& result, Tile tile) {
  if (op.runs.empty())
    squareBandAs(op, result.view<T>(), tile);
  else
    extremeTileAs(op, result.view<T>(), tile);
}

void extremeTile(const op::ExtremeUnder& op, const Frame& result, Tile tile) {
  if (result.type() == PixelType::F32)
    tileAs<float>(op, result, tile);
  else if (result.type() == PixelType::U16)
    tileAs<u16>(op, result, tile);
  else
    tileAs<u8>(op, result, tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(extremeTile);

}  // namespace

Frame extremeUnder(CpuWorker& worker, const op::ExtremeUnder& given) {
  op::ExtremeUnder op = given;
  std::ranges::sort(op.runs, {}, &op::ShapeRun::length);
  Frame result = worker.allocate(op.input.size(), op.input.type());
  const int side = 2 * op.radius + 1;
  const Size ofSquares{result.width(), side < 32 ? divideUp(32, side) * side : lesser(side, 64)};
  const Size ofShapes{greater(256, 4 * op.radius), greater(48, 4 * op.radius)};
  worker.forEachTile(result.size(), op.runs.empty() ? ofSquares : ofShapes,
                     [&](Tile tile) { HWY_DYNAMIC_DISPATCH(extremeTile)(op, result, tile); });
  return result;
}

}  // namespace cellreel::cpu
#endif
