#include <algorithm>
#include <array>

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/filter_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/non_local_means.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using FloatVector = hn::Vec<Floats>;

/// min(1, 2^power), to 2e-7. It stops at 2^-60, which keeps the sums clear of slow subnormal numbers.
HWY_INLINE FloatVector weightOf(FloatVector power) {
  const Floats d;
  const hn::RebindToSigned<Floats> integers;
  const auto bounded = hn::Min(hn::Max(power, hn::Set(d, -60.F)), hn::Zero(d));
  // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
  const auto rounder = hn::Set(d, 12582912.F);
  const auto shifted = hn::Add(bounded, rounder);
  const auto fraction = hn::Sub(bounded, hn::Sub(shifted, rounder));
  auto series = hn::Set(d, 1.32647272e-3F);
  for (const float term : {9.67151264e-3F, 5.55073374e-2F, 0.240222421F, 0.693146978F, 1.F})
    series = hn::MulAdd(series, fraction, hn::Set(d, term));
  return hn::BitCast(d, hn::Add(hn::BitCast(integers, series), hn::ShiftLeft<23>(hn::BitCast(integers, shifted))));
}

/// One tile's sums. Nothing is ever subtracted from a patch sum, so a bright cell cannot spoil its dim neighbours.
template <int Patch>
class PatchSums {
 public:
  static constexpr int side = 2 * Patch + 1;

  PatchSums(const op::NonLocalMeans& op, Tile tile)
      : tile_(tile),
        margin_(Patch + op.searchRadius),
        exponent_(op.exponent()),
        stride_(tile.width + 2L * margin_ + 32),
        pixels_(stride_ * (tile.height + 2 * margin_ + side)),
        columns_(stride_ * (side + 1)),
        weights_(stride_ * tile.height),
        shifts_(weights_.size()) {
    if (op.input.type() == PixelType::F32)
      copyWithMargin(op.input.view<const float>(), tile, margin_, pixels_.data(), stride_);
    else
      copyWithMargin(op.input.view<const u16>(), tile, margin_, pixels_.data(), stride_);
  }

  void addOffset(int dx, int dy) {
    const std::ptrdiff_t offset = dy * stride_ + dx;
    for (int top = 0; top < tile_.height; top += side + 1) {
      sumColumns(at(-Patch, top - Patch), offset);
      for (int y = top; y < lesser(top + side + 1, tile_.height); ++y)
        addRow(y, &columns_[(y - top) * stride_], offset);
    }
  }

  void write(View<float> out) const {
    for (int y = 0; y < tile_.height; ++y)
      for (int x = 0; x < tile_.width; ++x)
        out(tile_.left + x, tile_.top + y) = *at(x, y) + shifts_[y * stride_ + x] / (1 + weights_[y * stride_ + x]);
  }

 private:
  const float* at(int x, int y) const { return &pixels_[(y + margin_) * stride_ + x + margin_]; }

  /// Column sums for side + 1 rows: each is a tail of the upper `side` rows plus a head of the lower.
  void sumColumns(const float* corner, std::ptrdiff_t offset) {
    const Floats d;
    const std::ptrdiff_t stride = stride_;
    const int width = tile_.width + 2 * Patch;
    float* columns = columns_.data();
    for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
      const auto addSquare = [&](int row, FloatVector sum) HWY_ATTR {
        const float* pixel = corner + row * stride + x;
        const auto difference = hn::Sub(hn::LoadU(d, pixel + offset), hn::LoadU(d, pixel));
        return hn::MulAdd(difference, difference, sum);
      };
      FloatVector tails[side + 1];
      tails[side] = hn::Zero(d);
      for (int row = side - 1; row >= 0; --row) tails[row] = addSquare(row, tails[row + 1]);
      auto head = hn::Zero(d);
      for (int row = 0; row <= side; ++row) {
        hn::StoreU(hn::Add(tails[row], head), d, columns + row * stride + x);
        if (row < side) head = addSquare(side + row, head);
      }
    }
  }

  void addRow(int y, const float* columns, std::ptrdiff_t offset) {
    const Floats d;
    const auto slope = hn::Set(d, exponent_.slope);
    const auto bias = hn::Set(d, exponent_.offset);
    const float* centre = at(0, y);
    float* weights = &weights_[y * stride_];
    float* shifts = &shifts_[y * stride_];
    const int width = tile_.width;
    for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
      auto sum = hn::LoadU(d, columns + x);
      for (int column = 1; column < side; column += 2)
        sum = hn::Add(sum, hn::Add(hn::LoadU(d, columns + x + column), hn::LoadU(d, columns + x + column + 1)));
      const auto weight = weightOf(hn::MulAdd(sum, slope, bias));
      const auto difference = hn::Sub(hn::LoadU(d, centre + x + offset), hn::LoadU(d, centre + x));
      hn::StoreU(hn::Add(hn::LoadU(d, weights + x), weight), d, weights + x);
      hn::StoreU(hn::MulAdd(weight, difference, hn::LoadU(d, shifts + x)), d, shifts + x);
    }
  }

  Tile tile_;
  int margin_;
  op::NonLocalMeans::Exponent exponent_;
  std::ptrdiff_t stride_;
  std::vector<float> pixels_;
  std::vector<float> columns_;
  std::vector<float> weights_;
  std::vector<float> shifts_;
};

template <int Patch = 0>
void filterTile(const op::NonLocalMeans& op, View<float> out, Tile tile) {
  if constexpr (Patch < op::maxPatchRadius) {
    if (op.patchRadius > Patch) {
      filterTile<Patch + 1>(op, out, tile);
      return;
    }
  }
  PatchSums<Patch> sums(op, tile);
  for (int dy = -op.searchRadius; dy <= op.searchRadius; ++dy)
    for (int dx = -op.searchRadius; dx <= op.searchRadius; ++dx)
      if (dx != 0 || dy != 0) sums.addOffset(dx, dy);
  sums.write(out);
}

void nonLocalMeansTile(const op::NonLocalMeans& op, View<float> out, Tile tile) {
  filterTile(op, out, tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(nonLocalMeansTile);

Frame nonLocalMeans(CpuWorker& worker, const op::NonLocalMeans& op) {
  Frame result = worker.allocate(op.input.size(), PixelType::F32);
  // One run of column sums high, so that a tile's sums stay in the first-level cache.
  const int rows = 2 * op.patchRadius + 2;
  worker.forEachTile(result.size(), {128, divideUp(8, rows) * rows},
                     [&](Tile tile) { HWY_DYNAMIC_DISPATCH(nonLocalMeansTile)(op, result.view<float>(), tile); });
  return result;
}

}  // namespace

void addNonLocalMeansKernel(KernelTable& table) {
  table.add(nonLocalMeans);
}

}  // namespace cellreel::cpu
#endif
