#pragma once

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

// A sum starts as zeros. Its `join<How>(more)` adds or raises each of its fields in one of these two ways.
struct Plainly {
  template <class T>
  CELLREEL_PORTABLE static void add(T& to, T more) {
    to += more;
  }
  template <class T>
  CELLREEL_PORTABLE static void raise(T& to, T more) {
    to = greater(to, more);
  }
};

struct Atomically {
  template <class T>
  CELLREEL_PORTABLE static void add(T& to, T more) {
    if (more != 0) addAtomically(&to, more);
  }
  template <class T>
  CELLREEL_PORTABLE static void raise(T& to, T more) {
    if (more != 0) raiseAtomically(&to, more);
  }
};

/// On the GPU, hands the sums of a warp's neighbouring threads with one rank to the first of them, and says whether
/// this is a first. Otherwise, all threads of a large object would queue for one place in memory.
template <class Sum>
CELLREEL_PORTABLE bool gathersNeighbours([[maybe_unused]] u32 rank, [[maybe_unused]] Sum& sum) {
#ifdef __CUDA_ARCH__
  const u32 lane = threadIdx.x % 32;
  const bool isFirst = __shfl_up_sync(~0U, rank, 1) != rank || lane == 0;
  const u32 laterFirsts = __ballot_sync(~0U, isFirst) >> lane >> 1U;
  const u32 followers = laterFirsts != 0 ? __ffs(laterFirsts) - 1 : 31 - lane;
  for (u32 gap = 1; __any_sync(~0U, gap <= followers); gap *= 2) {
    u32 words[sizeof(Sum) / sizeof(u32)];
    memcpy(words, &sum, sizeof sum);
    CELLREEL_UNROLL
    for (u32& word : words) word = __shfl_down_sync(~0U, word, gap);
    Sum more;
    memcpy(&more, words, sizeof sum);
    if (gap <= followers) sum.template join<Plainly>(more);
  }
  return isFirst;
#else
  return true;
#endif
}

template <class Sum, class SumOfRun>
struct RunSummer {
  const Run* runs;
  int count;
  const u32* ranks;
  Sum* sums;
  SumOfRun sumOfRun;

  CELLREEL_PORTABLE void operator()(int column, int row) const {
    const int index = row * runsPerRow + column;
    const u32 rank = index < count ? ranks[runs[index].label] : 0;
    Sum sum = rank > 0 ? sumOfRun(runs[index], rank) : Sum();
    if (gathersNeighbours(rank, sum)) sums[rank].template join<Atomically>(sum);
  }
};

/// Joins `sumOfRun(run, rank)` for each run to a table by rank, by default a new one, and returns that.
template <class Sum, class W, class SumOfRun>
Frame sumByCell(W& worker, const Cells& cells, const SumOfRun& sumOfRun, Frame table = {}) {
  if (!table) table = worker.template allocateTable<Sum>(cells.count + 1);
  worker.forEachPixel(gridOf(cells.runs),
                      RunSummer<Sum, SumOfRun>{cells.runs.table.data<const Run>(), cells.runs.count,
                                               cells.ranks.data<const u32>(), table.data<Sum>(), sumOfRun});
  return table;
}

}  // namespace cellreel::op
