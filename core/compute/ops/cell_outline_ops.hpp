#pragma once

#include "core/compute/ops/cell_ops.hpp"

// Measures of each cell's outline that are no sums over its pixels.
namespace cellreel::op {

/// One side of a cell: for each of its rows, how many pixels it reaches from the frame's other side, or 0.
struct Flank {
  const u32* reaches = nullptr;
  int rows = 0;

  struct Corner {
    int row;
    int reach;
  };

  CELLREEL_PORTABLE Corner at(int row) const { return {row, static_cast<int>(reaches[row])}; }

  /// From the highest bit down: which of the rows from `first` on may hold a corner of the hull.
  CELLREEL_PORTABLE u32 candidatesFrom(int first) const {
    u32 bits = 0;
    CELLREEL_UNROLL
    for (int bit = 0; bit < 32; ++bit) {
      const int row = lesser(first + bit, rows - 1);
      const auto standsOut = [&](int apart) {
        const bool isNearAnEnd = row < apart || row + apart >= rows;
        const u32 around = reaches[greater(row - apart, 0)] + reaches[lesser(row + apart, rows - 1)];
        return 2 * reaches[row] > around || isNearAnEnd ? 1U : 0U;
      };
      bits |= (first + bit < rows ? standsOut(1) & standsOut(4) : 0) << (31 - bit);
    }
    return bits;
  }

  /// The sum of the rows' reaches once the side is made convex. `corners` has room for each row.
  CELLREEL_PORTABLE i64 convexSum(Corner* corners) const {
    // The last two corners are also kept at hand, since a GPU thread would wait for memory at every step.
    Corner before{};
    Corner last{};
    int count = 0;
    for (int first = 0; first < rows; first += 32)
      for (u32 bits = candidatesFrom(first); bits != 0; bits ^= 1U << highestBit(bits)) {
        const Corner next = at(first + 31 - highestBit(bits));
        while (count > 1 && !bulges(before, last, next)) {
          last = before;
          if (--count > 1) before = corners[count - 2];
        }
        before = last;
        last = corners[count++] = next;
      }
    i64 sum = last.reach;
    for (int corner = 1; corner < count; ++corner) sum += sumBetween(corners[corner - 1], corners[corner]);
    return sum;
  }

  CELLREEL_PORTABLE static bool bulges(Corner before, Corner middle, Corner after) {
    return i64{middle.reach - before.reach} * (after.row - before.row) >
           i64{after.reach - before.reach} * (middle.row - before.row);
  }

  /// Of the whole pixels up to a straight edge, in the middle of each row. Each pixel counts as the diamond through its
  /// sides' middles, which moves the edge out by half a pixel, or where it is flatter by half a row. The reach of `to`
  /// is left to the next edge.
  CELLREEL_PORTABLE static i64 sumBetween(Corner from, Corner to) {
    const int height = to.row - from.row;
    const int rise = to.reach - from.reach;
    // Not `greater(rise, -rise)`: CUDA 13.0 drops the minus when it joins two maxima.
    const int steepness = abs(rise);
    // Doubles hold these products exactly. The half keeps a quotient that is whole from being rounded below itself.
    const double start = 2.0 * height * from.reach + greater(height, steepness) + 0.5;
    const double perPixel = 0.5 / height;
    const auto reachAt = [&](int row) { return static_cast<int>((start + 2.0 * rise * row) * perPixel); };
    i64 sum = (rise > height ? reachAt(0) : from.reach) + (rise < -height ? reachAt(height) - to.reach : 0);
    for (int row = 1; row < height; ++row) sum += reachAt(row);
    return sum;
  }
};

/// The rows that each cell spans, as tables by rank.
struct RowSpans {
  struct Rows {
    u32 invertedTop = 0;
    u32 bottom = 0;

    template <class How>
    CELLREEL_PORTABLE void join(Rows more) {
      How::raise(invertedTop, more.invertedTop);
      How::raise(bottom, more.bottom);
    }
  };

  Frame rows;
  /// 0 for specks strewn over many rows.
  Frame heights;
  /// The running sum of the heights.
  Frame ends;
};

struct FindRowSpans {
  using Result = RowSpans;
  Cells cells;
  /// From SumShapes.
  Frame shapes;

  template <class W>
  RowSpans run(W& worker) const {
    using Rows = RowSpans::Rows;
    const int entries = cells.count + 1;
    const Frame rowTable = sumByCell<Rows>(worker, cells, [] CELLREEL_PORTABLE(Run run, u32) {
      return Rows{~static_cast<u32>(run.y), static_cast<u32>(run.y)};
    });
    const auto* rows = rowTable.data<const Rows>();

    const Frame heightTable = worker.template allocateUnsetTable<u32>(entries);
    auto* heights = heightTable.data<u32>();
    const auto* sums = shapes.data<const ShapeSums>();
    worker.forEachPixel({entries, 1}, [=] CELLREEL_PORTABLE(int rank, int) {
      constexpr u64 mostRowsPerPixel = 8;  // it bounds the memory
      const u32 height = rows[rank].bottom - ~rows[rank].invertedTop + 1;
      heights[rank] = height <= mostRowsPerPixel * sums[rank].area ? height : 0;
    });
    return {rowTable, heightTable, worker.run(RunningSum{heightTable})};
  }
};

/// Yields a table of u64 by rank: the pixels within each cell's convex hull, or 0 where its height is.
struct ConvexAreas {
  Cells cells;
  RowSpans spans;
  /// The last of `spans.ends`.
  int total = 0;

  template <class W>
  Frame run(W& worker) const {
    const int entries = cells.count + 1;
    const int width = cells.labels.width();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto* rows = spans.rows.data<const RowSpans::Rows>();
    const auto* heights = spans.heights.data<const u32>();
    const auto* ends = spans.ends.data<const u32>();
    const Frame flankTable = worker.template allocateTable<u32>(2 * total + 1);
    auto* rightReaches = flankTable.data<u32>();
    auto* leftReaches = rightReaches + total;
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      const u32 rank = ranks[run.label];
      if (heights[rank] == 0) return;
      const u32 place = ends[rank - 1] + run.y - ~rows[rank].invertedTop;
      raiseAtomically(&rightReaches[place], static_cast<u32>(run.x + run.length));
      raiseAtomically(&leftReaches[place], static_cast<u32>(width - run.x));
    });

    const Frame cornerTable = worker.template allocateUnsetTable<Flank::Corner>(2 * total + 1);
    Frame table = worker.template allocateTable<u64>(entries);
    auto* corners = cornerTable.data<Flank::Corner>();
    auto* areas = table.data<u64>();
    const int rowsOfAll = total;
    worker.forEachPixel({entries, 2}, [=] CELLREEL_PORTABLE(int rank, int side) {
      if (heights[rank] == 0) return;
      const Flank flank{(side == 0 ? rightReaches : leftReaches) + ends[rank - 1], static_cast<int>(heights[rank])};
      const i64 reaches = flank.convexSum(corners + side * rowsOfAll + ends[rank - 1]);
      // A row's two reaches overlap by its pixels.
      addAtomically(&areas[rank], static_cast<u64>(reaches - (side == 0 ? i64{flank.rows} * width : 0)));
    });
    return table;
  }
};

/// Yields a table of u32 by rank: how many other cells each shares a pixel's side with. Entry 0 is set if `slots` were
/// too few for all pairs.
struct CountNeighbours {
  struct PairSet {
    u64* pairs = nullptr;
    u32 slots = 0;
    u32* counts = nullptr;

    CELLREEL_PORTABLE void add(u32 a, u32 b) const {
      constexpr u32 mostTries = 64;
      const u64 pair = static_cast<u64>(lesser(a, b)) << 32U | greater(a, b);
      for (u32 tries = 0; tries < mostTries; ++tries) {
        u64& slot = pairs[(static_cast<u32>(mixBits(pair)) + tries) % slots];
        if (loadShared(slot) == pair) return;
        if (replaceShared(slot, 0, pair)) {
          addAtomically(&counts[a], 1U);
          addAtomically(&counts[b], 1U);
          return;
        }
        if (loadShared(slot) == pair) return;
      }
      storeShared(counts[0], 1);
    }
  };

  Cells cells;
  int slots = 1;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<u32>(cells.count + 1);
    const Frame pairs = worker.template allocateTable<u64>(slots);
    const PairSet seen{pairs.data<u64>(), static_cast<u32>(slots), table.data<u32>()};
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      u32 last = 0;
      // The pixels below the run, and then the one to its right.
      for (int step = 0; step <= run.length; ++step) {
        const u32 other = labels.nearest(run.x + step, run.y + (step < run.length ? 1 : 0));
        if (other == 0 || other == run.label || other == last) continue;
        seen.add(ranks[run.label], ranks[other]);
        last = other;
      }
    });
    return table;
  }
};

using CellOutlineOps = OpList<FindRowSpans, ConvexAreas, CountNeighbours>;

}  // namespace cellreel::op
