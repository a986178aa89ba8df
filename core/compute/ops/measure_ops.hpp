#pragma once

#include "core/compute/ops/cell_ops.hpp"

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
    const auto labels = input.view<const u32>();
    const auto marks = input.view<const u8>();
    if (input.type() == PixelType::U32)
      worker.fill(result.view<u32>(), [=] CELLREEL_PORTABLE(int x, int y) {
        const u32 label = labels(x, y);
        return (where(x, y) > 0) == wanted ? label : 0;
      });
    else
      worker.fill(result.view<u8>(), [=] CELLREEL_PORTABLE(int x, int y) {
        const u8 mark = marks(x, y);
        return (where(x, y) > 0) == wanted ? mark : u8{0};
      });
    return result;
  }
};

/// The mask of the pixels that a mask or labels leave bare.
struct MarkBare {
  Frame objects;

  template <class W>
  Frame run(W& worker) const {
    const auto in = objects.floats();
    return filled<u8>(worker, objects.size(),
                      [=] CELLREEL_PORTABLE(int x, int y) { return in(x, y) > 0 ? u8{0} : maskOn; });
  }
};

/// Labels that are 1 everywhere.
struct OneObject {
  Size size;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, PixelType::U32);
    worker.fill(result.view<u32>(), [] CELLREEL_PORTABLE(int, int) { return 1U; });
    return result;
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
    if (!mask || (values.type() == PixelType::U16 && mask.type() == PixelType::U8)) {
      const Levels binned = worker.run(ToLevels{values, range});
      return {binned, worker.run(CountLevels{binned.levels, mask})};
    }
    // The other pixels take the lowest value, and are then taken off its count.
    const Frame table = worker.run(FindExtent{values, mask});
    const auto* extent = table.data<const Extent>();
    const bool whole = values.type() == PixelType::U16;
    const Frame filled = worker.allocate(values.size(), whole ? PixelType::U16 : PixelType::F32);
    const auto in = values.floats();
    const auto where = mask.floats();
    const auto valueAt = [=] CELLREEL_PORTABLE(int x, int y) {
      const float value = in(x, y);
      return where(x, y) > 0 && fabsf(value) < HUGE_VALF ? value : extent->lowOrZero();
    };
    if (whole)
      worker.fill(filled.view<u16>(), valueAt);
    else
      worker.fill(filled.view<float>(), valueAt);
    CountedLevels counted = worker.run(CountLevelsWhere{filled, {}, range});
    auto* counts = counted.counts.data<u32>();
    const auto* scale = counted.binned.scale.data<const LevelScale>();
    const auto pixels = static_cast<u32>(values.size().pixels());
    worker.forEachPixel({1, 1}, [=] CELLREEL_PORTABLE(int, int) {
      counts[scale->levelOf(extent->lowOrZero())] -= pixels - extent->count;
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

  template <class How>
  CELLREEL_PORTABLE void join(const EdgeCounts& more) {
    How::add(straight, more.straight);
    How::add(diagonal, more.diagonal);
    How::add(bent, more.bent);
    How::raise(cutOff, more.cutOff);
  }
};

/// Yields a table of EdgeCounts by rank.
struct CountEdges {
  Cells cells;
  /// Optional.
  Frame included;

  /// The edge pixels of a run's cell in the row above it, in its own and in the one below. Bit 1 is at its first pixel.
  struct EdgeBits {
    u64 rows[3]{};

    /// The pixels of a row that are the run's cell's, at least up to two beyond its ends. Bit 2 is at its first pixel.
    CELLREEL_PORTABLE static u64 ownIn(View<const u32> labels, View<const u32> changes, Run run, int y) {
      if (y < 0 || y >= labels.size.height) return 0;
      const int start = static_cast<int>(run.x) / Run::longest * Run::longest;
      const int first = static_cast<int>(run.x) - start;
      const int end = first + static_cast<int>(run.length);
      const auto isOwn = [&](int x) { return labels.size.contains(start + x, y) && labels(start + x, y) == run.label; };
      u64 own = 0;
      // One look for each run of the row saves reading all its pixels.
      int after = lesser(Run::longest, labels.size.width - start);
      for (u32 bits = changes(start / Run::longest, y); bits != 0 && after > first - 2; bits ^= 1U << after) {
        const int x = highestBit(bits);
        if (x < end + 2 && isOwn(x)) own |= ((u64{1} << (after - x)) - 1) << (x + 2);
        after = x;
      }
      for (int x = first - 2; x < 0; ++x) own |= u64{isOwn(x)} << (x + 2);
      for (int x = Run::longest; x < end + 2; ++x) own |= u64{isOwn(x)} << (x + 2);
      return own >> first;
    }

    CELLREEL_PORTABLE EdgeBits(View<const u32> labels, View<const u32> changes, Run run) {
      u64 own[5]{};
      CELLREEL_UNROLL
      for (int row = 0; row < 5; ++row) own[row] = ownIn(labels, changes, run, static_cast<int>(run.y) - 2 + row);
      CELLREEL_UNROLL
      for (int row = 0; row < 3; ++row)
        rows[row] = (own[row + 1] & ~(own[row] & own[row + 2] & own[row + 1] << 1U & own[row + 1] >> 1U)) >> 1U;
    }

    /// How many of the three pixels around `step` along a row are among `chosen` and on the edge.
    CELLREEL_PORTABLE int around(int row, int step, u32 chosen) const {
      return bitsSet(static_cast<u32>(rows[row] >> step) & chosen);
    }
  };

  CELLREEL_PORTABLE static bool touchesTheRest(View<const u8> counted, int x, int y) {
    for (int tap = 0; counted.data != nullptr && tap < 9; ++tap)
      if (counted.nearest(x + tap % 3 - 1, y + tap / 3 - 1) == 0) return true;
    return false;
  }

  template <class W>
  Frame run(W& worker) const {
    const auto labels = cells.labels.view<const u32>();
    const auto changes = cells.runs.changes.view<const u32>();
    const auto counted = included.view<const u8>();
    return sumByCell<EdgeCounts>(worker, cells, [=] CELLREEL_PORTABLE(Run run, u32) {
      constexpr u32 middle = 0b010;
      constexpr u32 ends = 0b101;
      const EdgeBits edge(labels, changes, run);

      EdgeCounts own;
      for (auto left = static_cast<u32>(edge.rows[1] >> 1U & ((u64{1} << run.length) - 1)); left != 0;
           left ^= 1U << highestBit(left)) {
        const int step = highestBit(left);
        const int sides = edge.around(0, step, middle) + edge.around(1, step, ends) + edge.around(2, step, middle);
        const int corners = edge.around(0, step, ends) + edge.around(2, step, ends);
        if ((sides == 2 || sides == 3) && corners <= 2) ++own.straight;
        if ((sides == 0 && corners == 2) || (sides == 1 && corners == 3)) ++own.diagonal;
        if (sides == 1 && (corners == 1 || corners == 2)) ++own.bent;
        if (touchesTheRest(counted, run.x + step, run.y)) own.cutOff = 1;
      }
      return own;
    });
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
    const auto* ranksBefore = earlier.ranks.data<const u32>();
    const auto* ranksNow = later.ranks.data<const u32>();
    const int room = slots;
    forEachRun(worker, later.runs, [=] CELLREEL_PORTABLE(Run run) {
      const int y = run.y;
      const int end = run.x + run.length;
      for (int first = run.x, next = first; first < end; first = next) {
        while (next < end && before(next, y) == before(first, y)) ++next;
        if (before(first, y) == 0) continue;
        const u32 rank = ranksBefore[before(first, y)];
        OverlapSlot* own = all + static_cast<std::size_t>(ranksNow[run.label]) * room;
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

using MeasureOps = OpList<KeepWhere, MarkBare, OneObject, CountLevelsWhere, CountEdges, CountOverlaps>;

}  // namespace cellreel::op
