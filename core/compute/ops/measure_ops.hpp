#pragma once

#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"

// What measuring and tracking need beyond the sums over each cell.
namespace cellreel::op {

/// A mask or labels, with 0 wherever `mask` is not as wanted.
struct KeepWhere {
  Frame input;
  /// Of any type; a value above 0 is on.
  Frame mask;
  bool on = true;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(input.size(), input.type());
    const auto where = mask.floats();
    const bool wanted = on;
    const bool labelled = input.type() == PixelType::U32;
    const auto labelsIn = input.view<const u32>();
    const auto maskIn = input.view<const u8>();
    const auto labelsOut = result.view<u32>();
    const auto maskOut = result.view<u8>();
    worker.forEachPixel(where.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const bool kept = (where(x, y) > 0) == wanted;
      if (labelled)
        labelsOut(x, y) = kept ? labelsIn(x, y) : 0;
      else
        maskOut(x, y) = kept ? maskIn(x, y) : 0;
    });
    return result;
  }
};

/// The mask of the pixels that `map` takes to a place within a frame of the size `within`.
struct MarkInside {
  Size size;
  PixelMap map;
  Size within = size;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, PixelType::U8);
    const auto out = result.view<u8>();
    const PixelMap to = map;
    const Size bounds = within;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int column, int row) {
      const float x = to.mapX(static_cast<float>(column), static_cast<float>(row)) + 0.5F;
      const float y = to.mapY(static_cast<float>(column), static_cast<float>(row)) + 0.5F;
      out(column, row) =
          x >= 0 && y >= 0 && x <= static_cast<float>(bounds.width) && y <= static_cast<float>(bounds.height) ? maskOn
                                                                                                              : 0;
    });
    return result;
  }
};

struct Extent {
  ValueRange range;
  u32 count = 0;
};

/// Yields a table of one Extent: of the finite values under the mask.
struct FindExtent {
  Frame values;
  Frame mask;

  template <class W>
  Frame run(W& worker) const {
    // Threads side by side read pixels side by side, and rows gather in many entries so that they seldom meet.
    constexpr int rows = 16;
    constexpr int partCount = 256;
    const Frame parts = worker.template allocateTable<Extent>(partCount);
    Frame table = worker.template allocateTable<Extent>(1);
    auto* part = parts.data<Extent>();
    auto* whole = table.data<Extent>();
    const auto in = values.floats();
    const auto where = mask.floats();
    worker.forEachPixel({in.size.width, divideUp(in.size.height, rows)}, [=] CELLREEL_PORTABLE(int x, int band) {
      Extent own;
      for (int y = band * rows; y < lesser(in.size.height, (band + 1) * rows); ++y)
        if (const float value = in(x, y); where(x, y) > 0 && fabsf(value) < HUGE_VALF)
          own = {{greater(own.range.invertedLowKey, ~orderedKey(value)), greater(own.range.highKey, orderedKey(value))},
                 own.count + 1};
      gather(part[(x / 32 + 37 * band) % partCount], own);
    });
    worker.forEachPixel({partCount, 1}, [=] CELLREEL_PORTABLE(int index, int) { gather(*whole, part[index]); });
    return table;
  }

  CELLREEL_PORTABLE static void gather(Extent& into, const Extent& more) {
    if (more.count == 0) return;
    addAtomically(&into.count, more.count);
    raiseAtomically(&into.range.invertedLowKey, more.range.invertedLowKey);
    raiseAtomically(&into.range.highKey, more.range.highKey);
  }
};

struct CountedLevels {
  Levels binned;
  Frame counts;
};

/// The histogram of the finite values under a mask, or of all values without one.
struct CountLevelsWhere {
  using Result = CountedLevels;
  Frame values;
  Frame mask;
  /// A table of one ValueRange to bin floats over, in place of their own.
  Frame range{};

  template <class W>
  CountedLevels run(W& worker) const {
    if (!mask) {
      const Levels binned = worker.run(ToLevels{values, range});
      return {binned, worker.run(CountLevels{binned.levels})};
    }
    // The other pixels take the lowest value, and are then taken off its count.
    const Frame table = worker.run(FindExtent{values, mask});
    const auto* extent = table.data<const Extent>();
    const bool whole = values.type() == PixelType::U16;
    const Frame filled = worker.allocate(values.size(), whole ? PixelType::U16 : PixelType::F32);
    const auto in = values.floats();
    const auto where = mask.floats();
    const auto wholeOut = filled.view<u16>();
    const auto floatOut = filled.view<float>();
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float lowest = extent->count > 0 ? extent->range.low() : 0;
      const float value = where(x, y) > 0 && fabsf(in(x, y)) < HUGE_VALF ? in(x, y) : lowest;
      if (whole)
        wholeOut(x, y) = static_cast<u16>(value);
      else
        floatOut(x, y) = value;
    });
    const CountedLevels counted = worker.run(CountLevelsWhere{filled, {}, range});
    auto* counts = counted.counts.data<u32>();
    const auto* scale = counted.binned.scale.data<const LevelScale>();
    const auto pixels = static_cast<u32>(values.size().pixels());
    worker.forEachPixel({1, 1}, [=] CELLREEL_PORTABLE(int, int) {
      // With no pixel at all, the frame counts as constant.
      if (extent->count > 0) counts[scale->levelOf(extent->range.low())] -= pixels - extent->count;
    });
    return counted;
  }
};

/// A cell's edge pixels by how the edge runs through them, after Benkrid and Crookes.
struct EdgeCounts {
  u32 straight = 0;
  u32 diagonal = 0;
  u32 bent = 0;
  /// The cell touches pixels that are left out.
  u32 cutOff = 0;
};

/// Yields a table of EdgeCounts by rank.
struct CountEdges {
  Cells cells;
  /// Optional.
  Frame included;

  CELLREEL_PORTABLE static bool onEdge(View<const u32> labels, int x, int y, u32 label) {
    const auto is = [&](int dx, int dy) {
      return labels.size.contains(x + dx, y + dy) && labels(x + dx, y + dy) == label;
    };
    return is(0, 0) && !(is(-1, 0) && is(1, 0) && is(0, -1) && is(0, 1));
  }

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<EdgeCounts>(cells.count + 1);
    auto* counts = table.data<EdgeCounts>();
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto counted = included.view<const u8>();
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 label = labels(x, y);
      if (label == 0 || !onEdge(labels, x, y, label)) return;
      EdgeCounts& cell = counts[ranks[label]];
      int sides = 0;
      int corners = 0;
      for (int dy = -1; dy <= 1; ++dy)
        for (int dx = -1; dx <= 1; ++dx) {
          if ((dx != 0 || dy != 0) && onEdge(labels, x + dx, y + dy, label)) ++(dx == 0 || dy == 0 ? sides : corners);
          if (counted.data != nullptr && counted.nearest(x + dx, y + dy) == 0) storeShared(cell.cutOff, 1);
        }
      if ((sides == 2 || sides == 3) && corners <= 2) addAtomically(&cell.straight, 1U);
      if ((sides == 0 && corners == 2) || (sides == 1 && corners == 3)) addAtomically(&cell.diagonal, 1U);
      if (sides == 1 && (corners == 1 || corners == 2)) addAtomically(&cell.bent, 1U);
    });
    return table;
  }
};

struct OverlapSlot {
  u32 earlierRank = 0;
  u32 pixels = 0;
};

/// Yields `slots` OverlapSlots for each rank of `later`, in no fixed order. The very first is set if they were too few.
struct CountOverlaps {
  Cells earlier;
  Cells later;
  int slots = 8;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<OverlapSlot>((later.count + 1) * slots);
    auto* all = table.data<OverlapSlot>();
    const auto before = earlier.labels.view<const u32>();
    const auto now = later.labels.view<const u32>();
    const auto* ranksBefore = earlier.ranks.data<const u32>();
    const auto* ranksNow = later.ranks.data<const u32>();
    const int room = slots;
    worker.forEachPixel(now.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const int end = x + runLength(now, x, y);
      for (int first = x, next = x; first < end; first = next) {
        while (next < end && before(next, y) == before(first, y)) ++next;
        if (before(first, y) == 0) continue;
        const u32 rank = ranksBefore[before(first, y)];
        OverlapSlot* own = all + static_cast<std::size_t>(ranksNow[now(x, y)]) * room;
        int slot = 0;
        while (slot < room && loadShared(own[slot].earlierRank) != rank &&
               !replaceShared(own[slot].earlierRank, 0, rank) && loadShared(own[slot].earlierRank) != rank)
          ++slot;
        if (slot < room)
          addAtomically(&own[slot].pixels, static_cast<u32>(next - first));
        else
          storeShared(all->pixels, 1);
      }
    });
    return table;
  }
};

using MeasureOps = OpList<KeepWhere, MarkInside, FindExtent, CountLevelsWhere, CountEdges, CountOverlaps>;

}  // namespace cellreel::op
