#include <algorithm>
#include <array>

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/filter_ops.hpp"

#ifndef CELLREEL_TILE_SUMS  // this file includes itself
#define CELLREEL_TILE_SUMS
namespace cellreel::cpu {

/// For the pixels of a tile and those that its offsets reach: each row's weights, and then its weighted differences.
struct TileSums {
  static constexpr int tileWidth = 128;
  static constexpr int margin = 16;
  static constexpr int toShifts = tileWidth + 2 * margin;
  static constexpr int stride = 2 * toShifts;
  static_assert(margin >= op::maxSearchRadius);

  float* corner = nullptr;

  float* at(int x, int y) const { return corner + y * stride + margin + x; }
};

}  // namespace cellreel::cpu
#endif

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

  PatchSums(const op::NonLocalMeans& op, Tile tile, TileSums sums)
      : tile_(tile),
        search_(op.searchRadius),
        margin_(Patch + search_),
        exponent_(op.exponent()),
        stride_(tile.width + 2L * margin_ + 32),
        pixels_(stride_ * (tile.height + 2 * margin_ + side)),
        sums_(sums) {
    if (op.input.type() == PixelType::F32)
      copyWithMargin(op.input.view<const float>(), tile, margin_, pixels_.data(), stride_);
    else
      copyWithMargin(op.input.view<const u16>(), tile, margin_, pixels_.data(), stride_);
  }

  /// For side + 1 rows, whose sums stay in the first-level cache. Opposite offsets share their weights.
  void addRows(int top) {
    for (int dy = 0; dy <= search_; ++dy)
      for (int dx = dy == 0 ? 1 : -search_; dx <= search_; ++dx) {
        sumColumns(at(-Patch, top - Patch), dy * stride_ + dx);
        for (int y = top; y < lesser(top + side + 1, tile_.height); ++y) addRow(y, columns_[y - top].data(), dx, dy);
      }
  }

 private:
  const float* at(int x, int y) const { return &pixels_[(y + margin_) * stride_ + x + margin_]; }

  /// Column sums for side + 1 rows: each is a tail of the upper `side` rows plus a head of the lower.
  void sumColumns(const float* corner, std::ptrdiff_t offset) {
    const Floats d;
    const std::ptrdiff_t stride = stride_;
    const int width = tile_.width + 2 * Patch;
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
        hn::Store(hn::Add(tails[row], head), d, &columns_[row][x]);
        if (row < side) head = addSquare(side + row, head);
      }
    }
  }

  void addRow(int y, float* columns, int dx, int dy) {
    const Floats d;
    const auto lanes = static_cast<int>(hn::Lanes(d));
    const auto slope = hn::Set(d, exponent_.slope);
    const auto bias = hn::Set(d, exponent_.offset);
    const int width = tile_.width;
    // Short loops let the processor work on several vectors at once.
    for (int x = 0; x < width; x += lanes) {
      auto sum = hn::Load(d, columns + x);
      for (int column = 1; column < side; column += 2)
        sum = hn::Add(sum, hn::Add(hn::LoadU(d, columns + x + column), hn::LoadU(d, columns + x + column + 1)));
      hn::Store(hn::MulAdd(sum, slope, bias), d, columns + x);
    }
    for (int x = 0; x < width; x += lanes) hn::Store(weightOf(hn::Load(d, columns + x)), d, columns + x);

    const float* own = at(0, y);
    const float* other = at(dx, y + dy);
    float* near = sums_.at(0, y);
    float* far = sums_.at(dx, y + dy);
    const auto add = [&](float* sum, FloatVector more)
                         HWY_ATTR { hn::StoreU(hn::Add(hn::LoadU(d, sum), more), d, sum); };
    for (int x = 0; x < width; x += lanes) {
      const auto weight = hn::Load(d, columns + x);
      const auto shift = hn::Mul(weight, hn::Sub(hn::LoadU(d, other + x), hn::LoadU(d, own + x)));
      add(near + x, weight);
      add(near + x + TileSums::toShifts, shift);
      add(far + x, weight);
      add(far + x + TileSums::toShifts, hn::Neg(shift));
    }
  }

  Tile tile_;
  int search_;
  int margin_;
  op::NonLocalMeans::Exponent exponent_;
  std::ptrdiff_t stride_;
  std::vector<float> pixels_;
  HWY_ALIGN std::array<std::array<float, TileSums::tileWidth + 32>, side + 1> columns_{};
  TileSums sums_;
};

template <int Patch = 0>
void sumTileWith(const op::NonLocalMeans& op, Tile tile, TileSums sums) {
  if constexpr (Patch < op::maxPatchRadius) {
    if (op.patchRadius > Patch) {
      sumTileWith<Patch + 1>(op, tile, sums);
      return;
    }
  }
  PatchSums<Patch> patches(op, tile, sums);
  for (int top = 0; top < tile.height; top += 2 * Patch + 2) patches.addRows(top);
}

void sumTile(const op::NonLocalMeans& op, Tile tile, TileSums sums) {
  sumTileWith(op, tile, sums);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(sumTile);

/// Pairs with one pixel outside the frame count too, so the tiles begin `search` to the left of it and above it.
class PairedSums {
 public:
  PairedSums(CpuWorker& worker, const op::NonLocalMeans& op)
      : search_(op.searchRadius),
        covered_{op.input.width() + 2 * search_, op.input.height() + search_},
        tile_{TileSums::tileWidth, tileHeightFor(op)},
        across_(divideUp(covered_.width, tile_.width)),
        all_(worker.allocate({floatsOfATile(), across_ * divideUp(covered_.height, tile_.height)}, PixelType::F32)) {
    worker.forEachTile(covered_, tile_, [&](Tile tile) {
      const TileSums sums = of(tile.left / tile_.width, tile.top / tile_.height);
      std::fill_n(sums.corner, floatsOfATile(), 0.F);
      HWY_DYNAMIC_DISPATCH(sumTile)(op, {tile.left - search_, tile.top - search_, tile.width, tile.height}, sums);
    });
  }

  /// Adds the tiles' sums for one row of the frame, always in the same order.
  void addRow(int y, std::span<float> weights, std::span<float> shifts) const {
    for (int row = y / tile_.height; row <= (y + search_) / tile_.height; ++row)
      for (int column = 0; column < across_; ++column) {
        const int left = column * tile_.width - search_;
        const float* sums = of(column, row).at(0, y + search_ - row * tile_.height);
        const int end = lesser(static_cast<int>(weights.size()), left + tile_.width + search_);
        for (int x = greater(0, left - search_); x < end; ++x) {
          weights[x] += sums[x - left];
          shifts[x] += sums[x - left + TileSums::toShifts];
        }
      }
  }

 private:
  /// Tall tiles have less margin, but a small frame must still be shared among the threads.
  static int tileHeightFor(const op::NonLocalMeans& op) {
    const int rows = 2 * op.patchRadius + 2;
    return divideUp(clamped(op.input.height() / 32, 8, 64), rows) * rows;
  }
  int floatsOfATile() const { return TileSums::stride * (tile_.height + search_); }
  TileSums of(int column, int row) const { return {all_.view<float>().row(row * across_ + column)}; }

  int search_;
  Size covered_;
  Size tile_;
  int across_;
  Frame all_;
};

Frame nonLocalMeans(CpuWorker& worker, const op::NonLocalMeans& op) {
  const PairedSums sums(worker, op);
  Frame result = worker.allocate(op.input.size(), PixelType::F32);
  const FloatView in = op.input.floats();
  worker.forEachBand(result.size(), [&](Tile band) {
    for (int y = band.top; y < band.top + band.height; ++y) {
      // A pixel is its own most alike.
      std::vector<float> weights(band.width, 1);
      std::vector<float> shifts(band.width, 0);
      sums.addRow(y, weights, shifts);
      float* out = result.view<float>().row(y);
      for (int x = 0; x < band.width; ++x) out[x] = in(x, y) + shifts[x] / weights[x];
    }
  });
  return result;
}

}  // namespace

void addNonLocalMeansKernel(KernelTable& table) {
  table.add(nonLocalMeans);
}

}  // namespace cellreel::cpu
#endif
