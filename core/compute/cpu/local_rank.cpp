#include <array>
#include <numeric>

#include "core/compute/cpu/kernels.hpp"

#ifndef CELLREEL_SORTED_PIXELS  // this file includes itself
#define CELLREEL_SORTED_PIXELS
namespace cellreel::cpu {

struct Place {
  u16 x = 0;
  u16 y = 0;
};

/// The pixels of a part of a frame in order of level, by a counting sort. Places count from that part's corner.
class SortedPixels {
 public:
  SortedPixels(View<const u16> levels, Tile part) : places(Size{part.width, part.height}.pixels()) {
    const auto forEach = [&](const auto& visit) {
      for (int y = 0; y < part.height; ++y)
        for (int x = 0; x < part.width; ++x) visit(levels(part.left + x, part.top + y), x, y);
    };
    u16 highest = 0;
    forEach([&](u16 level, int /*x*/, int /*y*/) {
      lowest_ = lesser(lowest_, level);
      highest = greater(highest, level);
    });
    ends_.resize(highest - lowest_ + 1);
    forEach([&](u16 level, int /*x*/, int /*y*/) { ++ends_[level - lowest_]; });
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);
    forEach([&](u16 level, int x, int y) {
      places[ends_[level - lowest_]++] = {static_cast<u16>(x), static_cast<u16>(y)};
    });
  }

  /// How many pixels are no brighter than a level that occurs.
  u32 endOf(u16 level) const { return ends_[level - lowest_]; }

  std::vector<Place> places;

 private:
  u16 lowest_ = 0xFFFF;
  std::vector<u32> ends_;
};

}  // namespace cellreel::cpu
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/local_rank.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Compares every pixel of the window, a vector of columns and four rows of centres at a time.
void rankByCounting(const op::LocalRank& op, const u16* levelOfCount, View<u16> out, Tile tile) {
  using Signed = std::int16_t;  // only signed comparisons are single instructions everywhere
  constexpr int rows = 4;
  const hn::ScalableTag<Signed> d;
  const int side = 2 * op.radius + 1;
  const std::ptrdiff_t stride = tile.width + side + vectorSlack;
  std::vector<Signed> keys(stride * (tile.height + side + rows));
  copyWithMargin(op.levels.view<const u16>(), tile, op.radius, keys.data(), stride);
  for (Signed& key : keys) key = static_cast<Signed>(key ^ 0x8000);
  std::array<Signed, vectorSlack> counts{};
  const int lanes = static_cast<int>(hn::Lanes(d));
  for (int y = 0; y < tile.height; y += rows)
    for (int x = 0; x < tile.width; x += lanes) {
      hn::Vec<decltype(d)> brighter[rows];
      for (auto& count : brighter) count = hn::Zero(d);
      for (int row = 0; row < side + rows - 1; ++row) {
        hn::Vec<decltype(d)> centres[rows];
        // Nothing is brighter than the top level, so it stands in where this row is outside a centre's window.
        for (int i = 0; i < rows; ++i)
          centres[i] = row >= i && row < side + i ? hn::LoadU(d, &keys[(y + i + op.radius) * stride + x + op.radius])
                                                  : hn::Set(d, 0x7FFF);
        const Signed* line = &keys[(y + row) * stride + x];
        for (int dx = 0; dx < side; ++dx) {
          const auto neighbour = hn::LoadU(d, line + dx);
          for (int i = 0; i < rows; ++i) {
#if HWY_TARGET <= HWY_AVX3
            brighter[i] =
                hn::IfThenElse(hn::Gt(neighbour, centres[i]), hn::Add(brighter[i], hn::Set(d, 1)), brighter[i]);
#else
            brighter[i] = hn::Sub(brighter[i], hn::VecFromMask(d, hn::Gt(neighbour, centres[i])));
#endif
          }
        }
      }
      for (int i = 0; i < lesser(rows, tile.height - y); ++i) {
        hn::StoreU(brighter[i], d, counts.data());
        for (int lane = 0; lane < lesser(lanes, tile.width - x); ++lane)
          out(tile.left + x + lane, tile.top + y + i) = levelOfCount[side * side - static_cast<u16>(counts[lane])];
      }
    }
}

/// A set of pixels that is quick to add to and to count within a square. Eight columns share a byte of bits and a byte
/// that counts them, and these lie in order of rows, so that a vector reads many rows at once.
class PixelSet {
 public:
  explicit PixelSet(Size size)
      : stride_(size.height + vectorSlack), bits_(stride_ * (size.width / 8 + 1)), counts_(bits_.size()) {}

  void add(Place pixel) {
    const std::ptrdiff_t index = pixel.x / 8 * stride_ + pixel.y;
    bits_[index] |= 1U << (pixel.x % 8U);
    ++counts_[index];
  }

  /// The side is from 8 to 255.
  int countWithin(Place corner, int side) const {
    const hn::ScalableTag<u8> d;
    const hn::Repartition<std::uint64_t, decltype(d)> wide;
    const int right = corner.x + side;
    const auto fromLeft = hn::Set(d, static_cast<u8>(0xFFU << (corner.x % 8U)));
    const auto beforeRight = hn::Set(d, static_cast<u8>((1U << (right % 8U)) - 1));
    auto total = hn::Zero(wide);
    for (int row = 0; row < side; row += static_cast<int>(hn::Lanes(d))) {
      const std::ptrdiff_t first = corner.x / 8 * stride_ + corner.y + row;
      const std::ptrdiff_t last = right / 8 * stride_ + corner.y + row;
      auto inRows = hn::Add(hn::PopulationCount(hn::And(hn::LoadU(d, &bits_[first]), fromLeft)),
                            hn::PopulationCount(hn::And(hn::LoadU(d, &bits_[last]), beforeRight)));
      for (std::ptrdiff_t at = first + stride_; at < last; at += stride_)
        inRows = hn::Add(inRows, hn::LoadU(d, &counts_[at]));
      total = hn::Add(
          total, hn::SumsOf8(hn::IfThenElseZero(hn::FirstN(d, lesser<std::size_t>(side - row, hn::Lanes(d))), inRows)));
    }
    return static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, total)));
  }

 private:
  std::ptrdiff_t stride_;
  std::vector<u8> bits_;
  std::vector<u8> counts_;
};

/// Adds the pixels to a set from the darkest up. When a centre's level is complete, its window holds its rank.
void rankBySweeping(const op::LocalRank& op, const u16* levelOfCount, View<u16> out, Tile tile) {
  const Size size = Size{tile.width, tile.height}.padded(op.radius);
  std::vector<u16> padded(size.pixels());
  copyWithMargin(op.levels.view<const u16>(), tile, op.radius, padded.data(), size.width);
  const View<const u16> levels{padded.data(), size};
  const SortedPixels all(levels, {0, 0, size.width, size.height});
  const SortedPixels centres(levels, {op.radius, op.radius, tile.width, tile.height});
  PixelSet darker(size);
  u32 added = 0;
  for (const Place corner : centres.places) {
    for (const u32 end = all.endOf(levels(corner.x + op.radius, corner.y + op.radius)); added < end; ++added)
      darker.add(all.places[added]);
    out(tile.left + corner.x, tile.top + corner.y) = levelOfCount[darker.countWithin(corner, 2 * op.radius + 1)];
  }
}

void localRankTile(const op::LocalRank& op, const u16* levelOfCount, View<u16> out, Tile tile) {
  // Counting costs area / lanes, so wide vectors move the crossing outward.
  const auto lanes = static_cast<int>(hn::Lanes(hn::ScalableTag<u16>()));
  if (op.radius * op.radius <= 10 * lanes)
    rankByCounting(op, levelOfCount, out, tile);
  else
    rankBySweeping(op, levelOfCount, out, tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(localRankTile);

}  // namespace

Frame localRank(CpuWorker& worker, const op::LocalRank& op) {
  const int area = (2 * op.radius + 1) * (2 * op.radius + 1);
  std::vector<u16> levelOfCount(area + 1);
  for (int count = 0; count <= area; ++count) levelOfCount[count] = op::shareAsLevel(count, area);
  Frame result = worker.allocate(op.levels.size(), PixelType::U16);
  // Large tiles have less margin, but a small frame must still be shared among the threads.
  const int side = clamped(static_cast<int>(std::sqrt(result.size().pixels() / worker.threads())) / 64 * 32, 64, 192);
  worker.forEachTile(result.size(), {side, side}, [&](Tile tile) {
    HWY_DYNAMIC_DISPATCH(localRankTile)(op, levelOfCount.data(), result.view<u16>(), tile);
  });
  return result;
}

}  // namespace cellreel::cpu
#endif
