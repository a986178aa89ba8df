#pragma once

#include "core/compute/ops/cell_sums.hpp"
#include "core/compute/ops/component_ops.hpp"

namespace cellreel::op {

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

  template <class How>
  CELLREEL_PORTABLE void join(const ShapeSums& more) {
    How::add(area, more.area);
    How::add(x, more.x);
    How::add(y, more.y);
    How::add(xx, more.xx);
    How::add(yy, more.yy);
    How::add(xy, more.xy);
    How::add(z, more.z);
    How::raise(label, more.label);
    How::raise(onBorder, more.onBorder);
  }
};

/// Yields a table of ShapeSums by rank; entry 0 stays empty.
struct SumShapes {
  Cells cells;

  template <class W>
  Frame run(W& worker) const {
    const Size size = cells.labels.size();
    return sumByCell<ShapeSums>(worker, cells, [=] CELLREEL_PORTABLE(Run run, u32) {
      const u64 x = run.x;
      const int z = size.sliceOfRow(run.y);
      const u64 y = run.y - z * size.height;
      const u64 count = run.length;
      const u64 sumOfX = count * x + count * (count - 1) / 2;
      const bool onAFace = size.isVolume() && (z == 0 || z + 1 == size.depth);
      const bool onASide = x == 0 || y == 0 || run.x + run.length == size.width || run.y + 1 == (z + 1) * size.height;
      return ShapeSums{.area = count,
                       .x = sumOfX,
                       .y = count * y,
                       .xx = count * x * (x + count - 1) + count * (count - 1) * (2 * count - 1) / 6,
                       .yy = count * y * y,
                       .xy = sumOfX * y,
                       .z = count * z,
                       .label = static_cast<u32>(run.label),
                       .onBorder = onASide || onAFace ? 1U : 0U};
    });
  }
};

struct Area {
  u32 pixels = 0;
  u32 label = 0;

  template <class How>
  CELLREEL_PORTABLE void join(Area more) {
    How::add(pixels, more.pixels);
    How::raise(label, more.label);
  }
};

/// Yields a table of Areas by rank, which is an eighth of the shapes' to fetch.
struct SumAreas {
  Cells cells;

  template <class W>
  Frame run(W& worker) const {
    return sumByCell<Area>(worker, cells, [] CELLREEL_PORTABLE(Run run, u32) {
      return Area{static_cast<u32>(run.length), static_cast<u32>(run.label)};
    });
  }
};

struct IntensitySums {
  /// Of whole numbers.
  u64 wholeSum = 0;
  /// Of floats: signed, and multiplied by `scale()`.
  u64 scaledSum = 0;
  u32 count = 0;
  u32 saturated = 0;
  ValueRange range{};

  template <class How>
  CELLREEL_PORTABLE void join(const IntensitySums& more) {
    How::add(wholeSum, more.wholeSum);
    How::add(scaledSum, more.scaledSum);
    How::add(count, more.count);
    How::add(saturated, more.saturated);
    How::raise(range.invertedLowKey, more.range.invertedLowKey);
    How::raise(range.highKey, more.range.highKey);
  }

  /// The power of two that brings the cell's largest value to 31 bits.
  CELLREEL_PORTABLE double scale() const {
    int exponent = 0;
    frexpf(greater(fabsf(range.low()), fabsf(range.high())), &exponent);
    return ldexp(1.0, 31 - exponent);
  }
  CELLREEL_PORTABLE double sum() const {
    return scaledSum != 0 ? static_cast<double>(static_cast<i64>(scaledSum)) / scale() : static_cast<double>(wholeSum);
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
    const auto in = values.floats();
    const auto* extremes = range.data<const ValueRange>();
    const bool whole = bytesPerPixel(values.type()) <= sizeof(u16);
    const auto ofRun = [=] CELLREEL_PORTABLE(Run run, u32) {
      const float full = extremes != nullptr ? extremes->high() : HUGE_VALF;
      IntensitySums own;
      // It holds the whole numbers of a run exactly.
      float sum = 0;
      for (int step = 0; step < run.length; ++step) {
        const float value = in(run.x + step, run.y);
        if (!(fabsf(value) < HUGE_VALF)) continue;
        sum += value;
        ++own.count;
        own.saturated += value >= full ? 1 : 0;
        own.range = own.range.with(ValueRange::between(value, value));
      }
      own.wholeSum = whole ? static_cast<u32>(sum) : 0;
      Atomically::add(sums[0].saturated, own.saturated);
      return own;
    };
    sumByCell<IntensitySums>(worker, cells, ofRun, table);
    if (whole) return table;
    const auto scaledOfRun = [=] CELLREEL_PORTABLE(Run run, u32 rank) {
      const double scale = sums[rank].scale();
      i64 sum = 0;
      for (int step = 0; step < run.length; ++step)
        if (const float value = in(run.x + step, run.y); fabsf(value) < HUGE_VALF)
          sum += static_cast<i64>(value * scale);
      return IntensitySums{.scaledSum = static_cast<u64>(sum)};
    };
    return sumByCell<IntensitySums>(worker, cells, scaledOfRun, table);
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

using CellOps = OpList<IndexCells, SumShapes, SumAreas, SumIntensities, Relabel>;

}  // namespace cellreel::op
