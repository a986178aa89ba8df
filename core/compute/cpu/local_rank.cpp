#include <algorithm>
#include <array>
#include <numeric>

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/cpu/kernel_families.hpp"
#include "core/compute/ops/filter_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/local_rank.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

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

/// Slides a two-level histogram down and up the columns in turn, at a cost that grows with the radius only.
void rankBySliding(const op::LocalRank& op, const u16* levelOfCount, View<u16> out, Tile tile) {
  const int side = 2 * op.radius + 1;
  const std::ptrdiff_t stride = tile.width + side;
  std::vector<u16> levels(stride * (tile.height + side));
  copyWithMargin(op.levels.view<const u16>(), tile, op.radius, levels.data(), stride);
  std::vector<u16> fine(65536);
  std::array<u16, 256> coarse{};
  const auto change = [&](const u16* at, std::ptrdiff_t step, int amount) {
    for (int i = 0; i < side; ++i, at += step) {
      const u16 level = *at;
      fine[level] += amount;
      coarse[level >> 8U] += amount;
    }
  };
  for (int row = 0; row < side; ++row) change(&levels[row * stride], 1, 1);
  int y = 0;
  for (int x = 0; x < tile.width; ++x) {
    const bool downward = x % 2 == 0;
    for (int done = 1;; ++done) {
      const int centre = levels[(y + op.radius) * stride + x + op.radius];
      const u16 below = std::accumulate(coarse.data(), coarse.data() + (centre >> 8), u16{0}, std::plus<u16>());
      out(tile.left + x, tile.top + y) =
          levelOfCount[std::accumulate(&fine[centre & 0xFF00], &fine[centre] + 1, below, std::plus<u16>())];
      if (done == tile.height) break;
      change(&levels[(downward ? y : y + side - 1) * stride + x], 1, -1);
      change(&levels[(downward ? y + side : y - 1) * stride + x], 1, 1);
      y += downward ? 1 : -1;
    }
    change(&levels[y * stride + x], stride, -1);
    change(&levels[y * stride + x + side], stride, 1);
  }
}

void localRankTile(const op::LocalRank& op, const u16* levelOfCount, View<u16> out, Tile tile) {
  // Counting costs area / lanes and sliding costs the side, so wide vectors move the crossing outward.
  const auto lanes = static_cast<int>(hn::Lanes(hn::ScalableTag<u16>()));
  if (op.radius <= 3 * lanes)
    rankByCounting(op, levelOfCount, out, tile);
  else
    rankBySliding(op, levelOfCount, out, tile);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {
namespace {

HWY_EXPORT(localRankTile);

Frame localRank(CpuWorker& worker, const op::LocalRank& op) {
  const int area = (2 * op.radius + 1) * (2 * op.radius + 1);
  std::vector<u16> levelOfCount(area + 1);
  for (int count = 0; count <= area; ++count) levelOfCount[count] = op::shareAsLevel(count, area);
  Frame result = worker.allocate(op.levels.size(), PixelType::U16);
  worker.forEachTile(result.size(), {128, 64}, [&](Tile tile) {
    HWY_DYNAMIC_DISPATCH(localRankTile)(op, levelOfCount.data(), result.view<u16>(), tile);
  });
  return result;
}

}  // namespace

void addLocalRankKernel(KernelTable& table) {
  table.add(localRank);
}

}  // namespace cellreel::cpu
#endif
