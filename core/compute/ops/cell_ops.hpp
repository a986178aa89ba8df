#pragma once

#include "core/compute/ops/component_ops.hpp"

// Sums over each labelled cell. They are integers, so they do not depend on the order of threads.
namespace cellreel::op {

/// Floats hold every label up to here exactly.
constexpr u32 highestLabel = (1U << 24U) - 1;

struct Cells {
  Frame labels;
  /// For each label that occurs, its rank among them, from 1.
  Frame ranks;
  int count = 0;
};

struct IndexCells {
  using Result = Cells;
  Frame labels;

  template <class W>
  Cells run(W& worker) const {
    const float highest = worker.template readTable<ValueRange>(worker.run(FindRange{labels})).front().high();
    if (highest > highestLabel) throw InputError("A frame holds more than 16,777,215 objects.");
    const Frame table = worker.template allocateTable<u32>(static_cast<int>(highest) + 1);
    auto* occurs = table.data<u32>();
    const auto in = labels.view<const u32>();
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      if (in(x, y) != 0 && (x == 0 || in(x - 1, y) != in(x, y))) storeShared(occurs[in(x, y)], 1);
    });
    const Frame ranks = worker.run(RunningSum{table});
    return {labels, ranks, static_cast<int>(worker.template readTable<u32>(ranks.pixel(ranks.width() - 1, 0)).front())};
  }
};

struct ShapeSums {
  u64 area = 0;
  u64 x = 0;
  u64 y = 0;
  u64 xx = 0;
  u64 yy = 0;
  u64 xy = 0;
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
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const int length = runLength(labels, x, y);
      if (length == 0) return;
      ShapeSums& cell = sums[ranks[labels(x, y)]];
      const u64 count = length;
      const u64 sumOfX = count * x + count * (count - 1) / 2;
      addAtomically(&cell.area, count);
      addAtomically(&cell.x, sumOfX);
      addAtomically(&cell.y, count * y);
      addAtomically(&cell.xx, count * x * (x + count - 1) + count * (count - 1) * (2 * count - 1) / 6);
      addAtomically(&cell.yy, count * y * y);
      addAtomically(&cell.xy, sumOfX * y);
      storeShared(cell.label, labels(x, y));
      if (x == 0 || y == 0 || x + length == labels.size.width || y + 1 == labels.size.height)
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

/// Yields a table of IntensitySums by rank. Values that are not finite are left out.
struct SumIntensities {
  Cells cells;
  Frame values;
  float saturation = HUGE_VALF;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<IntensitySums>(cells.count + 1);
    auto* sums = table.data<IntensitySums>();
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto in = values.floats();
    const float full = saturation;
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      IntensitySums run;
      for (int step = runLength(labels, x, y) - 1; step >= 0; --step) {
        const float value = in(x + step, y);
        if (!(fabsf(value) < HUGE_VALF)) continue;
        ++run.count;
        run.saturated += value >= full ? 1 : 0;
        run.range = {greater(run.range.invertedLowKey, ~orderedKey(value)),
                     greater(run.range.highKey, orderedKey(value))};
      }
      if (run.count == 0) return;
      IntensitySums& cell = sums[ranks[labels(x, y)]];
      addAtomically(&cell.count, run.count);
      if (run.saturated > 0) addAtomically(&cell.saturated, run.saturated);
      raiseAtomically(&cell.range.invertedLowKey, run.range.invertedLowKey);
      raiseAtomically(&cell.range.highKey, run.range.highKey);
    });
    worker.forEachPixel(labels.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const int length = runLength(labels, x, y);
      if (length == 0) return;
      IntensitySums& cell = sums[ranks[labels(x, y)]];
      const double scale = cell.scale();
      i64 sum = 0;
      for (int step = 0; step < length; ++step)
        if (const float value = in(x + step, y); fabsf(value) < HUGE_VALF) sum += static_cast<i64>(value * scale);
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
    Frame result = worker.allocate(cells.labels.size(), PixelType::U32);
    const auto in = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto* labels = table.data<const u32>();
    const auto out = result.view<u32>();
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) { out(x, y) = labels[ranks[in(x, y)]]; });
    return result;
  }
};

using CellOps = OpList<IndexCells, SumShapes, SumIntensities, Relabel>;

}  // namespace cellreel::op
