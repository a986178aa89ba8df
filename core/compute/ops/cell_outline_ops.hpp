#pragma once

#include "core/compute/ops/cell_ops.hpp"

// Measures of each cell's outline that are no sums over its pixels.
namespace cellreel::op {

/// One side of a cell: for each of its rows, how many pixels it reaches from the frame's other side, or 0.
struct Flank {
  const u32* reaches = nullptr;
  int rows = 0;

  /// In half pixels, at half rows from 0 to 2 × rows. Each pixel counts as the diamond through its sides' middles.
  CELLREEL_PORTABLE i64 at(int half) const {
    if (half % 2 == 1) return reaches[half / 2] > 0 ? 2 * i64{reaches[half / 2]} + 1 : 0;
    return 2 * i64{greater(half > 0 ? reaches[half / 2 - 1] : 0, half < 2 * rows ? reaches[half / 2] : 0)};
  }

  /// The sum of the rows' reaches once the side is made convex. `corners` has room for each half row.
  CELLREEL_PORTABLE i64 convexSum(int* corners) const {
    int count = 0;
    for (int half = 0; half <= 2 * rows; ++half) {
      while (count > 1 && !bulgesAt(corners[count - 2], corners[count - 1], half)) --count;
      corners[count++] = half;
    }
    i64 sum = 0;
    for (int corner = 1; corner < count; ++corner) {
      const int from = corners[corner - 1];
      const int to = corners[corner];
      const i64 start = at(from);
      const i64 rise = at(to) - start;
      for (int half = from | 1; half < to; half += 2)
        sum += (start * (to - from) + rise * (half - from)) / (2 * (to - from));
    }
    return sum;
  }

  CELLREEL_PORTABLE bool bulgesAt(int before, int half, int after) const {
    return (at(half) - at(before)) * (after - before) > (at(after) - at(before)) * (half - before);
  }
};

/// Yields a table of u64 by rank: the pixels within each cell's convex hull. It is 0 for specks strewn over many rows.
struct ConvexAreas {
  struct Rows {
    u32 invertedTop = 0;
    u32 bottom = 0;
  };

  Cells cells;
  /// From SumShapes.
  Frame shapes;

  template <class W>
  Frame run(W& worker) const {
    const int entries = cells.count + 1;
    const int width = cells.labels.width();
    const auto* ranks = cells.ranks.data<const u32>();
    const Frame rowTable = worker.template allocateTable<Rows>(entries);
    auto* rows = rowTable.data<Rows>();
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      raiseAtomically(&rows[ranks[run.label]].invertedTop, ~u32{run.y});
      raiseAtomically(&rows[ranks[run.label]].bottom, u32{run.y});
    });

    const Frame heightTable = worker.template allocateUnsetTable<u32>(entries);
    auto* heights = heightTable.data<u32>();
    const auto* sums = shapes.data<const ShapeSums>();
    worker.forEachPixel({entries, 1}, [=] CELLREEL_PORTABLE(int rank, int) {
      constexpr u64 mostRowsPerPixel = 8;  // it bounds the memory
      const u32 height = rows[rank].bottom - ~rows[rank].invertedTop + 1;
      heights[rank] = height <= mostRowsPerPixel * sums[rank].area ? height : 0;
    });
    const Frame endTable = worker.run(RunningSum{heightTable});
    const auto total = static_cast<int>(worker.template readTable<u32>(endTable.pixel(cells.count, 0)).front());
    const auto* ends = endTable.data<const u32>();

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
    const Frame cornerTable = worker.template allocateUnsetTable<int>(2 * halfRows);
    Frame table = worker.template allocateTable<u64>(entries);
    auto* corners = cornerTable.data<int>();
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

using CellOutlineOps = OpList<ConvexAreas, CountNeighbours>;

}  // namespace cellreel::op
