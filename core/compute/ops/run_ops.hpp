#pragma once

#include "core/compute/ops/level_ops.hpp"

// Labels as a list of runs. Work on cells then takes one thread for each run, and none for the background.
namespace cellreel::op {

/// Floats hold every label up to here exactly.
constexpr u32 highestLabel = (1U << 24U) - 1;

/// Pixels of one label that follow each other in a row.
struct Run {
  /// Runs also end at each multiple of this, which keeps the threads' work even.
  static constexpr int longest = 32;

  u64 x : 15;
  /// The row, which in a volume counts on through the slices.
  u64 y : 19;
  u64 label : 24;
  u64 length : 6;
};

struct Runs {
  Size size;
  /// Of Run, in raster order.
  Frame table;
  int count = 0;
  u32 highest = 0;
  /// A word for each `Run::longest` pixels, with a bit where a run or the background after one begins.
  Frame changes{};

  Runs forPainting() const { return {size, table, count, highest}; }
};

constexpr int runsPerRow = 256;

/// Pixels enough to have one for each run.
inline Size gridOf(const Runs& runs) {
  return {runsPerRow, divideUp(runs.count, runsPerRow)};
}

template <class Body>
struct RunVisitor {
  const Run* runs;
  int count;
  Body body;

  CELLREEL_PORTABLE void operator()(int column, int row) const {
    if (const int index = row * runsPerRow + column; index < count) body(runs[index]);
  }
};

/// Calls `body(run)` for each. The calls may meet only through atomics.
template <class W, class Body>
void forEachRun(W& worker, const Runs& runs, const Body& body) {
  worker.forEachPixel(gridOf(runs), RunVisitor<Body>{runs.table.data<const Run>(), runs.count, body});
}

CELLREEL_PORTABLE inline bool allZero(const u32* labels, int count) {
  u32 seen = 0;
  for (int index = 0; index < count; ++index) seen |= labels[index];
  return seen == 0;
}

/// What a GPU thread moves in one step.
struct alignas(16) FourWords {
  u32 at[4];
};

struct ListRuns {
  using Result = Runs;
  Frame labels;

  /// Along one piece of a row.
  struct Changes {
    u32 bits = 0;
    u32 runs = 0;
    u32 highest = 0;
    u32 last = 0;

    CELLREEL_PORTABLE void add(int x, u32 label) {
      const u32 changed = label != last ? 1 : 0;
      bits |= changed << x;
      runs += label != 0 ? changed : 0;
      highest = greater(highest, label);
      last = label;
    }
  };

  template <class W>
  Runs run(W& worker) const {
    const auto in = labels.view<const u32>();
    const Size pieces{divideUp(in.size.width, Run::longest), in.size.rows()};
    const Frame changeBits = worker.allocate(pieces, PixelType::U32);
    const Frame runCounts = worker.allocate(pieces, PixelType::U32);
    const auto changes = changeBits.view<u32>();
    const auto counts = runCounts.view<u32>();
    const Frame highestTable = worker.template allocateTable<u32>(1);
    auto* highestOfAll = highestTable.data<u32>();
    worker.forEachPixel(pieces, [=] CELLREEL_PORTABLE(int piece, int y) {
      const u32* row = &in(piece * Run::longest, y);
      const int length = lesser(Run::longest, in.size.width - piece * Run::longest);
      Changes seen;
      // The GPU reads wide words, and the CPU skips the background with vectors.
      if (W::isGpu && length == Run::longest && in.size.width % 4 == 0) {
        CELLREEL_UNROLL
        for (int x = 0; x < Run::longest; x += 4) {
          const FourWords four = *reinterpret_cast<const FourWords*>(row + x);
          CELLREEL_UNROLL
          for (int step = 0; step < 4; ++step) seen.add(x + step, four.at[step]);
        }
      } else if (W::isGpu || !allZero(row, length)) {
        for (int x = 0; x < length; ++x) seen.add(x, row[x]);
      }
      changes(piece, y) = seen.bits;
      counts(piece, y) = seen.runs;
      if (seen.highest > loadShared(*highestOfAll)) raiseAtomically(highestOfAll, seen.highest);
    });

    const Frame running = worker.run(RunningSum{runCounts});
    const auto total = worker.template fetchTable<int>(running.pixel(pieces.width - 1, pieces.height - 1));
    const auto highest = worker.template fetchTable<u32>(highestTable);
    worker.finish();
    if (highest[0] > highestLabel) throw InputError("A frame holds more than 16,777,215 objects.");
    Runs runs{in.size, worker.template allocateUnsetTable<Run>(total[0] + 1), total[0], highest[0], changeBits};
    auto* all = runs.table.data<Run>();
    const auto ends = running.view<const u32>();
    worker.forEachPixel(pieces, [=] CELLREEL_PORTABLE(int piece, int y) {
      Run* next = all + ends(piece, y);
      int end = lesser(in.size.width, (piece + 1) * Run::longest);
      for (u32 bits = changes(piece, y); bits != 0; bits ^= 1U << highestBit(bits)) {
        const int x = piece * Run::longest + highestBit(bits);
        if (in(x, y) != 0) *--next = {static_cast<u64>(x), static_cast<u64>(y), in(x, y), static_cast<u64>(end - x)};
        end = x;
      }
    });
    return runs;
  }
};

/// The labels that the runs were listed from.
struct PaintRuns {
  Runs runs;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(runs.size, PixelType::U32);
    worker.clear(result);
    const auto out = result.view<u32>();
    forEachRun(worker, runs, [=] CELLREEL_PORTABLE(Run run) {
      for (int step = 0; step < run.length; ++step) out(run.x + step, run.y) = run.label;
    });
    return result;
  }
};

using RunOps = OpList<ListRuns, PaintRuns>;

}  // namespace cellreel::op
