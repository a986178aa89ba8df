#pragma once

#include "core/compute/ops/cell_ops.hpp"

// Statistics of each cell's values beyond their sum. Values that are not finite are left out.
namespace cellreel::op {

/// Sums numbers from 0 to 1 as integers, as finely as a cell's count allows.
struct UnitSum {
  u64 scaled = 0;

  CELLREEL_PORTABLE static double scaleFor(u32 count) { return 4e18 / greater(count, 1U); }
  CELLREEL_PORTABLE static UnitSum of(double amount, u32 count) { return {static_cast<u64>(amount * scaleFor(count))}; }
  template <class How>
  CELLREEL_PORTABLE void join(UnitSum more) {
    How::add(scaled, more.scaled);
  }
  double total(u32 count) const { return static_cast<double>(scaled) / scaleFor(count); }
};

/// From a cell's lowest to its highest value.
CELLREEL_PORTABLE inline double spanOf(const IntensitySums& cell) {
  return greater(static_cast<double>(cell.range.high()) - cell.range.low(), 1e-60);
}

/// Yields a table of floats: for each rank, the median of its run of `keys`. Each backend has its own code for it.
struct MedianOfRuns {
  /// Ordered keys. Each run may be reordered.
  Frame keys;
  /// For each rank, where its run ends. The run of rank 0 is empty.
  Frame ends;

  CELLREEL_PORTABLE static float between(u32 lowerKey, u32 upperKey) {
    return fromOrderedKey(lowerKey) / 2 + fromOrderedKey(upperKey) / 2;
  }
};

struct Spreads {
  /// Tables by rank: a float, and a UnitSum of the squared differences from the mean, in spans.
  Frame medians;
  Frame squares;
};

struct FindSpreads {
  using Result = Spreads;
  Cells cells;
  Frame values;
  /// From SumIntensities.
  Frame sums;

  template <class W>
  Spreads run(W& worker) const {
    const int entries = cells.count + 1;
    const auto* cell = sums.data<const IntensitySums>();
    const Frame counts = worker.template allocateUnsetTable<u32>(entries);
    auto* left = counts.data<u32>();
    worker.forEachPixel({entries, 1}, [=] CELLREEL_PORTABLE(int rank, int) { left[rank] = cell[rank].count; });
    const MedianOfRuns runs{worker.allocate(values.size(), PixelType::U32), worker.run(RunningSum{counts})};
    const Frame filled = worker.template allocateTable<u32>(entries);

    const auto in = values.floats();
    const auto* ends = runs.ends.data<const u32>();
    auto* keys = runs.keys.data<u32>();
    auto* used = filled.data<u32>();
    const Frame squares = sumByCell<UnitSum>(worker, cells, [=] CELLREEL_PORTABLE(Run run, u32 rank) {
      u32 finite = run.length;
      for (int step = 0; in.type == PixelType::F32 && step < run.length; ++step)
        finite -= fabsf(in(run.x + step, run.y)) < HUGE_VALF ? 0 : 1;
      if (finite == 0) return UnitSum();
      const double mean = cell[rank].sum() / cell[rank].count;
      u32* next = keys + ends[rank - 1] + addAtomically(&used[rank], finite);
      double sum = 0;
      int x = run.x;
      const auto nextKey = [&] {
        float value = in(x++, run.y);
        while (!(fabsf(value) < HUGE_VALF)) value = in(x++, run.y);
        sum += (value - mean) * (value - mean);
        return orderedKey(value);
      };
      // Scattered writes are slow on a GPU, so most go four at a time.
      const u32* end = next + finite;
      while (next < end && (next - keys) % 4 != 0) *next++ = nextKey();
      for (; next + 4 <= end; next += 4)
        *reinterpret_cast<FourWords*>(next) = {{nextKey(), nextKey(), nextKey(), nextKey()}};
      while (next < end) *next++ = nextKey();
      const double span = spanOf(cell[rank]);
      return UnitSum::of(lesser<double>(sum / (span * span), finite), cell[rank].count);
    });
    return {worker.run(runs), squares};
  }
};

/// One of two channels that are compared.
struct PairedChannel {
  FloatView values;
  /// By rank.
  const IntensitySums* sums = nullptr;
  const float* backgrounds = nullptr;
  /// A pixel is stained if it lies above the background by this, and by `stainedShare` of its cell's brightest.
  double leastStain = 0;
};

/// Over the pixels that are finite in both channels. The arrays hold the first channel, then the second.
template <class Sum>
struct PairSums {
  Sum pixels{};
  /// In spans above the cell's lowest value.
  Sum values[2]{};
  Sum squares[2]{};
  Sum products{};
  /// Above the background, as a share of the cell's brightest: in all pixels, and where the other channel is stained.
  Sum signal[2]{};
  Sum sharedSignal[2]{};

  /// Calls `visit` with each sum and its like in `other`.
  template <class Other, class Visit>
  CELLREEL_PORTABLE void pairWith(const Other& other, const Visit& visit) {
    visit(pixels, other.pixels);
    visit(products, other.products);
    CELLREEL_UNROLL
    for (int own = 0; own < 2; ++own) {
      visit(values[own], other.values[own]);
      visit(squares[own], other.squares[own]);
      visit(signal[own], other.signal[own]);
      visit(sharedSignal[own], other.sharedSignal[own]);
    }
  }
  template <class How>
  CELLREEL_PORTABLE void join(const PairSums& more) {
    pairWith(more, [](Sum& own, Sum other) { own.template join<How>(other); });
  }
};

/// Yields a table of PairSums<UnitSum> by rank, scaled for the first channel's counts.
struct SumPairs {
  static constexpr double stainedShare = 0.15;

  Cells cells;
  PairedChannel first;
  PairedChannel second;

  /// One channel within one cell.
  struct Gauge {
    CELLREEL_PORTABLE Gauge(const PairedChannel& channel, u32 rank)
        : low(channel.sums[rank].range.low()),
          perSpan(1 / spanOf(channel.sums[rank])),
          background(channel.backgrounds[rank]),
          perPeak(1 / greater(channel.sums[rank].range.high() - background, 1e-60)),
          stained(background + greater(channel.leastStain, stainedShare / perPeak)) {}

    double low;
    double perSpan;
    double background;
    double perPeak;
    double stained;
  };

  template <class W>
  Frame run(W& worker) const {
    const PairedChannel a = first;
    const PairedChannel b = second;
    return sumByCell<PairSums<UnitSum>>(worker, cells, [=] CELLREEL_PORTABLE(Run run, u32 rank) {
      const Gauge gauges[]{{a, rank}, {b, rank}};
      PairSums<double> sums;
      for (int step = 0; step < run.length; ++step) {
        const double raw[]{a.values(run.x + step, run.y), b.values(run.x + step, run.y)};
        const bool finite = fabs(raw[0]) < HUGE_VAL && fabs(raw[1]) < HUGE_VAL;
        if (!finite) continue;
        double product = 1;
        CELLREEL_UNROLL
        for (int own = 0; own < 2; ++own) {
          const double value = (raw[own] - gauges[own].low) * gauges[own].perSpan;
          const double signal = greater(0.0, raw[own] - gauges[own].background) * gauges[own].perPeak;
          product *= value;
          sums.values[own] += value;
          sums.squares[own] += value * value;
          sums.signal[own] += signal;
          sums.sharedSignal[own] += raw[1 - own] > gauges[1 - own].stained ? signal : 0;
        }
        sums.products += product;
        ++sums.pixels;
      }
      PairSums<UnitSum> scaled;
      scaled.pairWith(sums, [count = a.sums[rank].count](UnitSum& own, double sum) { own = UnitSum::of(sum, count); });
      return scaled;
    });
  }
};

using CellValueOps = OpList<FindSpreads, SumPairs>;

}  // namespace cellreel::op
