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

  template <class How>
  CELLREEL_PORTABLE void join(const SolidSums& more) {
    How::add(zz, more.zz);
    How::add(xz, more.xz);
    How::add(yz, more.yz);
    How::add(crossings, more.crossings);
    How::raise(cutOff, more.cutOff);
  }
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
    const auto labels = cells.labels.view<const u32>();

    const auto counted = included.view<const u8>();
    const Crossings ways = directions;
    return sumByCell<SolidSums>(worker, cells, [=] CELLREEL_PORTABLE(Run run, u32) {
      const int z = labels.size.sliceOfRow(run.y);
      const int y = run.y - z * labels.size.height;
      const u32 label = run.label;
      const u64 count = run.length;
      SolidSums own{.zz = count * z * z, .xz = (count * run.x + count * (count - 1) / 2) * z, .yz = count * y * z};
      for (int x = run.x; x < run.x + run.length; ++x) {
        CELLREEL_UNROLL
        for (int way = 0; way < Crossings::count; ++way) {
          const int column = x + ways.dx[way];
          const int row = y + ways.dy[way];
          const int slice = z + ways.dz[way];
          if (!labels.size.contains(column, row, slice) || labels(column, row, slice) != label)
            own.crossings += ways.weights[way];
        }
        if (touchesTheRest(counted, x, y, z)) own.cutOff = 1;
      }
      return own;
    });
  }
};

}  // namespace cellreel::op
