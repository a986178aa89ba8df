#pragma once

#include "core/compute/ops/cell_ops.hpp"

// Measures of each cell's outline that are no sums over its pixels.
namespace cellreel::op {

/// One side of a cell: for each of its rows, how many pixels it reaches from the frame's other side, or 0.
struct Flank {
  const u32* reaches = nullptr;
  int rows = 0;

  /// A place on the side, in half rows and half pixels.
  struct Corner {
    int half;
    int reach;
  };

  /// At half rows from 0 to 2 × rows. Each pixel counts as the diamond through its sides' middles.
  CELLREEL_PORTABLE Corner at(int half) const {
    const u32 below = half < 2 * rows ? reaches[half / 2] : 0;
    if (half % 2 == 1) return {half, static_cast<int>(below > 0 ? 2 * below + 1 : 0)};
    return {half, static_cast<int>(2 * greater(half > 0 ? reaches[half / 2 - 1] : 0, below))};
  }

  /// The sum of the rows' reaches once the side is made convex. `corners` has room for each half row.
  CELLREEL_PORTABLE i64 convexSum(Corner* corners) const {
    // The last two corners are also kept at hand, since a GPU thread would wait for memory at every step.
    Corner before = corners[0] = at(0);
    Corner last = corners[1] = at(1);
    int count = 2;
    for (int half = 2; half <= 2 * rows; ++half) {
      const Corner next = at(half);
      while (count > 1 && !bulges(before, last, next)) {
        last = before;
        if (--count > 1) before = corners[count - 2];
      }
      before = last;
      last = corners[count++] = next;
    }
    i64 sum = 0;
    for (int corner = 1; corner < count; ++corner) sum += sumBetween(corners[corner - 1], corners[corner]);
    return sum;
  }

  CELLREEL_PORTABLE static bool bulges(Corner before, Corner middle, Corner after) {
    return i64{middle.reach - before.reach} * (after.half - before.half) >
           i64{after.reach - before.reach} * (middle.half - before.half);
  }

  /// Of the whole pixels up to a straight edge, in the middle of each row.
  CELLREEL_PORTABLE static i64 sumBetween(Corner from, Corner to) {
    const double halves = to.half - from.half;
    const double rise = to.reach - from.reach;
    // Doubles hold these products exactly. The half keeps a quotient that is whole from being rounded below itself.
    const double start = from.reach * halves + 0.5;
    const double perPixel = 0.5 / halves;
    i64 sum = 0;
    for (int half = from.half | 1; half < to.half; half += 2)
      sum += static_cast<int>((start + rise * (half - from.half)) * perPixel);
    return sum;
  }
};

/// The rows that each cell spans, as tables by rank.
struct RowSpans {
  struct Rows {
    u32 invertedTop = 0;
    u32 bottom = 0;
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
    const auto* ranks = cells.ranks.data<const u32>();
    const Frame rowTable = worker.template allocateTable<Rows>(entries);
    auto* rows = rowTable.data<Rows>();
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      raiseAtomically(&rows[ranks[run.label]].invertedTop, ~static_cast<u32>(run.y));
      raiseAtomically(&rows[ranks[run.label]].bottom, static_cast<u32>(run.y));
    });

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

    const int halfRows = 2 * total + entries;
    const Frame cornerTable = worker.template allocateUnsetTable<Flank::Corner>(2 * halfRows);
    Frame table = worker.template allocateTable<u64>(entries);
    auto* corners = cornerTable.data<Flank::Corner>();
    auto* areas = table.data<u64>();
    worker.forEachPixel({entries, 2}, [=] CELLREEL_PORTABLE(int rank, int side) {
      if (heights[rank] == 0) return;
      const Flank flank{(side == 0 ? rightReaches : leftReaches) + ends[rank - 1], static_cast<int>(heights[rank])};
      const i64 reaches = flank.convexSum(corners + side * halfRows + 2 * ends[rank - 1] + rank);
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
