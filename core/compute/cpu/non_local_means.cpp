#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"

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

/// Each step is taken for this many vectors in turn, since each must wait for its step before.
constexpr int batch = 4;

/// Turns each power into min(1, 2^power), to 2e-7. It stops at 2^-60, which keeps the sums clear of slow subnormal
/// numbers.
HWY_INLINE void weigh(FloatVector (&powers)[batch]) {
  const Floats d;
  const hn::RebindToSigned<Floats> integers;
  // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
  const auto rounder = hn::Set(d, 12582912.F);
  FloatVector whole[batch];
  FloatVector fraction[batch];
  for (int i = 0; i < batch; ++i) {
    const auto bounded = hn::Min(hn::Max(powers[i], hn::Set(d, -60.F)), hn::Zero(d));
    whole[i] = hn::Add(bounded, rounder);
    fraction[i] = hn::Sub(bounded, hn::Sub(whole[i], rounder));
    powers[i] = hn::Set(d, 1.32647272e-3F);
  }
  for (const float term : {9.67151264e-3F, 5.55073374e-2F, 0.240222421F, 0.693146978F, 1.F})
    for (int i = 0; i < batch; ++i) powers[i] = hn::MulAdd(powers[i], fraction[i], hn::Set(d, term));
  for (int i = 0; i < batch; ++i)
    powers[i] =
        hn::BitCast(d, hn::Add(hn::BitCast(integers, powers[i]), hn::ShiftLeft<23>(hn::BitCast(integers, whole[i]))));
}

/// Each lane gets the sum of `Count` values, from `First` after its own. `values` is aligned.
template <int First, int Count>
HWY_INLINE FloatVector sumAlongRow(const float* values) {
  if constexpr (Count > 1) {
    return hn::Add(sumAlongRow<First, Count / 2>(values), sumAlongRow<First + Count / 2, Count - Count / 2>(values));
  } else {
#if HWY_TARGET <= HWY_AVX3
    // Every unaligned load of this width crosses a cache line.
    return {_mm512_castsi512_ps(_mm512_alignr_epi32(_mm512_load_si512(values + 16), _mm512_load_si512(values), First))};
#else
    return hn::LoadU(Floats(), values + First);
#endif
  }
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

        pixels_(hwy::AllocateAligned<float>(stride * (tile.height + 2 * margin_ + side))),
        sums_(sums) {
    std::fill_n(pixels_.get(), stride * (tile.height + 2 * margin_ + side), 0.F);
    if (op.input.type() == PixelType::F32)
      copyWithMargin(op.input.view<const float>(), tile, margin_, at(-margin_, -margin_), stride);
    else
      copyWithMargin(op.input.view<const u16>(), tile, margin_, at(-margin_, -margin_), stride);
  }

  /// For side + 1 rows, whose sums stay in the first-level cache. Opposite offsets share their weights.
  void addRows(int top) {
    for (int dy = 0; dy <= search_; ++dy)
      for (int dx = dy == 0 ? 1 : -search_; dx <= search_; ++dx) {
        sumColumns(at(-Patch, top - Patch), dy * stride + dx);
        for (int y = top; y < lesser(top + side + 1, tile_.height); ++y) addRow(y, columns_[y - top].data(), dx, dy);
      }
  }

 private:
  /// The tile's own pixels start on a cache line in each row.
  static constexpr int leftMargin = 32;
  static constexpr std::ptrdiff_t stride = leftMargin + TileSums::tileWidth + 48;
  static_assert(leftMargin >= op::maxPatchRadius + op::maxSearchRadius);

  float* at(int x, int y) const { return &pixels_[(y + margin_) * stride + leftMargin + x]; }

  /// Column sums for side + 1 rows: each is a tail of the upper `side` rows plus a head of the lower.
  void sumColumns(const float* corner, std::ptrdiff_t offset) {
    const Floats d;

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

  void addRow(int y, const float* columns, int dx, int dy) {
    const Floats d;
    const auto lanes = static_cast<int>(hn::Lanes(d));
    const auto slope = hn::Set(d, exponent_.slope);
    const auto bias = hn::Set(d, exponent_.offset);
    const int width = tile_.width;
    const float* own = at(0, y);
    const float* other = at(dx, y + dy);
    float* near = sums_.at(0, y);
    float* far = sums_.at(dx, y + dy);
    for (int first = 0; first < width; first += batch * lanes) {
      FloatVector weights[batch];
      for (int i = 0, x = first; i < batch; ++i, x += lanes)
        weights[i] = hn::MulAdd(sumAlongRow<0, side>(columns + x), slope, bias);
      weigh(weights);
      FloatVector differences[batch];
      for (int i = 0, x = first; i < batch; ++i, x += lanes) {
        differences[i] = hn::Sub(hn::LoadU(d, other + x), hn::LoadU(d, own + x));
        float* shifts = near + TileSums::toShifts;
        hn::StoreU(hn::Add(hn::LoadU(d, near + x), weights[i]), d, near + x);
        hn::StoreU(hn::MulAdd(weights[i], differences[i], hn::LoadU(d, shifts + x)), d, shifts + x);
      }
      for (int i = 0, x = first; i < batch; ++i, x += lanes) {
        float* shifts = far + TileSums::toShifts;
        hn::StoreU(hn::Add(hn::LoadU(d, far + x), weights[i]), d, far + x);
        hn::StoreU(hn::NegMulAdd(weights[i], differences[i], hn::LoadU(d, shifts + x)), d, shifts + x);
      }
    }
  }

  Tile tile_;
  int search_;
  int margin_;
  op::NonLocalMeans::Exponent exponent_;

  hwy::AlignedFreeUniquePtr<float[]> pixels_;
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

}  // namespace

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

}  // namespace cellreel::cpu
#endif
