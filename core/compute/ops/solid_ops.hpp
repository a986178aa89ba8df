#pragma once

#include "core/compute/ops/cell_ops.hpp"

namespace cellreel::op {

/// The directions along which a surface is counted, after Crofton. Each weight is what one crossing adds.
struct Crossings {
  static constexpr int count = 13;
  int dx[count]{};
  int dy[count]{};
  int dz[count]{};
  u32 weights[count]{};
};

/// What a cell of a volume has beyond its `ShapeSums`. Its z is in slices.
struct SolidSums {
  u64 zz = 0;
  u64 xz = 0;
  u64 yz = 0;
  /// The weights of the steps that lead out of it.
  u64 crossings = 0;
  /// It touches voxels that are left out.
  u64 cutOff = 0;
};

/// Yields a table of SolidSums by rank.
struct SumSolids {
  Cells cells;
  Crossings directions;
  /// Optional.
  Frame included;

  CELLREEL_PORTABLE static bool touchesTheRest(View<const u8> counted, int x, int y, int z) {
    for (int side = -1; counted.data != nullptr && side <= 1; side += 2)
      if ((counted.nearest(x + side, y, z) & counted.nearest(x, y + side, z) & counted.nearest(x, y, z + side)) == 0)
        return true;
    return false;
  }

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<SolidSums>(cells.count + 1);
    auto* sums = table.data<SolidSums>();
    const auto labels = cells.labels.view<const u32>();
    const auto* ranks = cells.ranks.data<const u32>();
    const auto counted = included.view<const u8>();
    const Crossings ways = directions;
    forEachRun(worker, cells.runs, [=] CELLREEL_PORTABLE(Run run) {
      const int z = labels.size.sliceOfRow(run.y);
      const int y = run.y - z * labels.size.height;
      const u32 label = run.label;
      SolidSums& cell = sums[ranks[label]];
      u64 crossings = 0;
      for (int x = run.x; x < run.x + run.length; ++x) {
        CELLREEL_UNROLL
        for (int way = 0; way < Crossings::count; ++way) {
          const int column = x + ways.dx[way];
          const int row = y + ways.dy[way];
          const int slice = z + ways.dz[way];
          if (!labels.size.contains(column, row, slice) || labels(column, row, slice) != label)
            crossings += ways.weights[way];
        }
        if (touchesTheRest(counted, x, y, z)) raiseAtomically(&cell.cutOff, u64{1});
      }
      const u64 count = run.length;
      addAtomically(&cell.zz, count * z * z);
      addAtomically(&cell.xz, (count * run.x + count * (count - 1) / 2) * z);
      addAtomically(&cell.yz, count * y * z);
      addAtomically(&cell.crossings, crossings);
    });
    return table;
  }
};

}  // namespace cellreel::op
