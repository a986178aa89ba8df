#pragma once

#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/run_ops.hpp"

// Sums over each labelled cell. They are integers, so they do not depend on the order of threads.
namespace cellreel::op {

struct Cells {
  Frame labels;
  Runs runs;
  /// For each label that occurs, its rank among them, from 1.
  Frame ranks;
  int count = 0;

  /// The same cells on other pixels, whose labels must all be theirs.
  Cells covering(Worker& worker, const Frame& other) const {
    return {other, worker.run(ListRuns{other}), ranks, count};
  }
};

struct IndexCells {
  using Result = Cells;
  Frame labels;

  template <class W>
  Cells run(W& worker) const {
    const Runs runs = worker.run(ListRuns{labels});
    const Frame table = worker.template allocateTable<u32>(static_cast<int>(runs.highest) + 1);
    auto* occurs = table.data<u32>();
    forEachRun(worker, runs, [=] CELLREEL_PORTABLE(Run run) { storeShared(occurs[run.label], 1); });
    const Frame ranks = worker.run(RunningSum{table});
    return {labels, runs, ranks, worker.template readTable<int>(ranks.pixel(ranks.width() - 1, 0)).front()};
  }
};

struct ShapeSums {
  u64 area = 0;
  u64 x = 0;
  u64 y = 0;
  u64 xx = 0;
  u64 yy = 0;
  u64 xy = 0;
  /// In slices.
  u64 z = 0;
  u32 label = 0;
  u32 onBorder = 0;
};

/// Yields a table of ShapeSums by rank; entry 0 stays empty.
struct SumShapes {
  Cells cells;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<ShapeSums>(cells.count + 1);
    auto* sums = table.data<ShapeSums>();
    const Size size = cells.labels.size();
    const auto* ranks = cells.ranks.data<const u32>();
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      ShapeSums& cell = sums[ranks[run.label]];
      const u64 x = run.x;
      const int z = size.sliceOfRow(run.y);
      const u64 y = run.y - z * size.height;
      const u64 count = run.length;
      const u64 sumOfX = count * x + count * (count - 1) / 2;
      addAtomically(&cell.area, count);
      addAtomically(&cell.x, sumOfX);
      addAtomically(&cell.y, count * y);
      addAtomically(&cell.xx, count * x * (x + count - 1) + count * (count - 1) * (2 * count - 1) / 6);
      addAtomically(&cell.yy, count * y * y);
      addAtomically(&cell.xy, sumOfX * y);
      storeShared(cell.label, run.label);
      if (z > 0) addAtomically(&cell.z, count * z);
      const bool onAFace = size.isVolume() && (z == 0 || z + 1 == size.depth);
      if (x == 0 || y == 0 || run.x + run.length == size.width || run.y + 1 == (z + 1) * size.height || onAFace)
        storeShared(cell.onBorder, 1);
    });
    return table;
  }
};

struct IntensitySums {
  /// Signed, and multiplied by `scale()`.
  u64 scaledSum = 0;
  u32 count = 0;
  u32 saturated = 0;
  ValueRange range;

  /// The power of two that brings the cell's largest value to 31 bits.
  CELLREEL_PORTABLE double scale() const {
    int exponent = 0;
    frexpf(greater(fabsf(range.low()), fabsf(range.high())), &exponent);
    return ldexp(1.0, 31 - exponent);
  }
  CELLREEL_PORTABLE double sum() const {
    return count > 0 ? static_cast<double>(static_cast<i64>(scaledSum)) / scale() : 0;
  }
};

/// Yields a table of IntensitySums by rank. Values that are not finite are left out. Entry 0 counts the saturated
/// pixels of all cells.
struct SumIntensities {
  Cells cells;
  Frame values;
  /// Optional: a table of one ValueRange, whose highest value counts as saturated.
  Frame range{};

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<IntensitySums>(cells.count + 1);
    auto* sums = table.data<IntensitySums>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto in = values.floats();
    const auto* extremes = range.data<const ValueRange>();
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      const float full = extremes != nullptr ? extremes->high() : HUGE_VALF;
      IntensitySums own;
      for (int step = 0; step < run.length; ++step) {
        const float value = in(run.x + step, run.y);
        if (!(fabsf(value) < HUGE_VALF)) continue;
        ++own.count;
        own.saturated += value >= full ? 1 : 0;
        own.range = own.range.with(ValueRange::between(value, value));
      }
      if (own.count == 0) return;
      IntensitySums& cell = sums[ranks[run.label]];
      addAtomically(&cell.count, own.count);
      cell.range.widenAtomically(own.range);
      if (own.saturated == 0) return;
      addAtomically(&cell.saturated, own.saturated);
      addAtomically(&sums[0].saturated, own.saturated);
    });
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      IntensitySums& cell = sums[ranks[run.label]];
      const double scale = cell.scale();
      i64 sum = 0;
      for (int step = 0; step < run.length; ++step)
        if (const float value = in(run.x + step, run.y); fabsf(value) < HUGE_VALF)
          sum += static_cast<i64>(value * scale);
      addAtomically(&cell.scaledSum, static_cast<u64>(sum));
    });
    return table;
  }
};

/// Gives each cell the label that a table holds at its rank. Entry 0 is the background's.
struct Relabel {
  Cells cells;
  Frame table;

  template <class W>
  Frame run(W& worker) const {
    const auto in = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto* labels = table.data<const u32>();
    return filled<u32>(worker, cells.labels.size(),
                       [=] CELLREEL_PORTABLE(int x, int y) { return labels[ranks[in(x, y)]]; });
  }
};

using CellOps = OpList<IndexCells, SumShapes, SumIntensities, Relabel>;

}  // namespace cellreel::op
