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

  /// The sum of the rows' reaches once the side is made convex.
  CELLREEL_PORTABLE i64 convexSum() const {
    i64 sum = 0;
    for (int from = 0; from < 2 * rows;) {
      const i64 start = at(from);
      int to = from + 1;
      i64 rise = at(to) - start;
      for (int other = to + 1; other <= 2 * rows; ++other) {
        if ((at(other) - start) * (to - from) < rise * (other - from)) continue;
        to = other;
        rise = at(other) - start;
      }
      for (int half = from | 1; half < to; half += 2)
        sum += (start * (to - from) + rise * (half - from)) / (2 * (to - from));
      from = to;
    }
    return sum;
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
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const Frame rowTable = worker.template allocateTable<Rows>(entries);
    auto* rows = rowTable.data<Rows>();
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      if (labels(x, y) == 0 || (x > 0 && labels(x - 1, y) == labels(x, y))) return;
      raiseAtomically(&rows[ranks[labels(x, y)]].invertedTop, ~static_cast<u32>(y));
      raiseAtomically(&rows[ranks[labels(x, y)]].bottom, static_cast<u32>(y));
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
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 label = labels(x, y);
      if (label == 0) return;
      const bool first = x == 0 || labels(x - 1, y) != label;
      const bool last = x + 1 == labels.size.width || labels(x + 1, y) != label;
      if ((!first && !last) || heights[ranks[label]] == 0) return;
      const u32 place = ends[ranks[label] - 1] + y - ~rows[ranks[label]].invertedTop;
      if (last) raiseAtomically(&rightReaches[place], static_cast<u32>(x + 1));
      if (first) raiseAtomically(&leftReaches[place], static_cast<u32>(labels.size.width - x));
    });

    Frame table = worker.template allocateTable<u64>(entries);
    auto* areas = table.data<u64>();
    worker.forEachPixel({entries, 2}, [=] CELLREEL_PORTABLE(int rank, int side) {
      if (heights[rank] == 0) return;
      const Flank flank{(side == 0 ? rightReaches : leftReaches) + ends[rank - 1], static_cast<int>(heights[rank])};
      // A row's two reaches overlap by its pixels.
      const i64 frameRows = side == 0 ? i64{flank.rows} * labels.size.width : 0;
      addAtomically(&areas[rank], static_cast<u64>(flank.convexSum() - frameRows));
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
        u64& slot = pairs[(mixBits(pair) + tries) % slots];
        if (replaceShared(slot, 0, pair)) {
          addAtomically(&counts[a], 1U);
          addAtomically(&counts[b], 1U);
          return;
        }
        if (replaceShared(slot, pair, pair)) return;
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
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 own = labels(x, y);
      if (own == 0) return;
      const u32 others[]{labels.nearest(x + 1, y), labels.nearest(x, y + 1)};
      for (const u32 other : others)
        if (other != 0 && other != own) seen.add(ranks[own], ranks[other]);
    });
    return table;
  }
};

using CellOutlineOps = OpList<ConvexAreas, CountNeighbours>;

}  // namespace cellreel::op
