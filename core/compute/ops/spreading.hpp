#pragma once

#include "core/compute/ops/component_ops.hpp"

// How a flood spreads through a frame or a volume.

namespace cellreel::op {

/// Lowers `levels` in place until none exceeds max(its floor, an 8-neighbour's level + `step`). They start at or above
/// their floors. That state is unique, so each backend may reach it in any order with its own code.
struct Flood {
  /// As a floor, a wall; as a level, not reached.
  static constexpr u32 dry = ~0U;

  Frame levels;
  Frame floors;
  u32 step = 0;

  struct Rule {
    u32 step = 0;

    /// From the lowest level among the neighbours at a pixel's sides, and among those at its corners.
    CELLREEL_PORTABLE u32 reached(u32 side, u32 corner, u32 floor) const {
      return greater(floor, sum(lesser(side, corner), step));
    }
    /// From one neighbour; see `StepLengths`.
    CELLREEL_PORTABLE u32 over(u32 /*length*/, u32 level, u32 floor) const { return reached(level, dry, floor); }
  };
  Rule rule() const { return {step}; }

  /// It stops at `dry`.
  CELLREEL_PORTABLE static u32 sum(u32 a, u32 b) { return lesser(a, dry - b) + b; }
};

/// Lowers `levels` in place to the least cost of a path from a pixel at 0. Each backend floods with this rule too.
struct Travel {
  /// Costs are multiples of this, so that a diagonal step is a whole number too.
  static constexpr u32 unitCost = 32;

  Frame levels;
  /// What a step onto each pixel costs; `Flood::dry` is a wall.
  Frame floors;

  struct Rule {
    CELLREEL_PORTABLE static u32 reached(u32 side, u32 corner, u32 cost) {
      return Flood::sum(lesser(side, Flood::sum(corner, cost / unitCost * 13)), cost);
    }
    CELLREEL_PORTABLE static u32 over(u32 length, u32 level, u32 cost) {
      return cost == Flood::dry ? cost : Flood::sum(level, cost / unitCost * length);
    }
  };
  static Rule rule() { return {}; }
};

template <class Rule>
CELLREEL_PORTABLE u32 reachedFromOne(Rule rule, u32 neighbour, bool diagonal, u32 floor) {
  return rule.reached(diagonal ? Flood::dry : neighbour, diagonal ? neighbour : Flood::dry, floor);
}

/// Of the steps to a pixel's neighbours, in `Travel::unitCost` for each width of a pixel.
struct StepLengths {
  explicit StepLengths(Size size) {
    for (int aside = 0; aside < 3; ++aside)
      toNextSlice[aside] = static_cast<u32>(std::lround(Travel::unitCost * std::hypot(std::sqrt(aside), size.zStep)));
  }
  /// Taps count the 3 × 3 pixels in raster order.
  CELLREEL_PORTABLE static u32 withinSlice(int tap) { return tap % 2 == 0 ? 45 : Travel::unitCost; }
  CELLREEL_PORTABLE u32 acrossSlices(int tap) const {
    return tap == 4 ? toNextSlice[0] : tap % 2 == 1 ? toNextSlice[1] : toNextSlice[2];
  }

  u32 toNextSlice[3]{};
};

/// Lowers each voxel from the slice before it, and then from the one after. Sets `changed` if any fell.
template <class W, class Rule>
void sweepThroughSlices(W& worker, View<u32> levels, View<const u32> floors, Rule rule, u32* changed) {
  const StepLengths lengths(levels.size);
  const int depth = levels.size.depth;
  worker.forEachPixel(levels.size.slice(), [=] CELLREEL_PORTABLE(int x, int y) {
    for (int step = 1; step < 2 * depth - 1; ++step) {
      const int z = step < depth ? step : 2 * depth - 2 - step;
      const u32 floor = floors(x, y, z);
      const u32 own = loadShared(levels(x, y, z));
      if (rule.over(1, 0, floor) >= own) continue;
      const auto from = levels.slice(step < depth ? z - 1 : z + 1);
      u32 least = own;
      CELLREEL_UNROLL
      for (int tap = 0; tap < 9; ++tap)
        if (const int column = x + tap % 3 - 1, row = y + tap / 3 - 1; from.size.contains(column, row))
          least = lesser(least, rule.over(lengths.acrossSlices(tap), loadShared(from(column, row)), floor));
      if (least == own) continue;
      storeShared(levels(x, y, z), least);
      if (loadShared(*changed) == 0) storeShared(*changed, 1);
    }
  });
}

/// A row of walls after each slice lets the slices be flooded as one flat frame.
template <class W>
Frame withWallsBetweenSlices(W& worker, const Frame& volume) {
  const auto in = volume.view<const u32>();
  const Size size = in.size.withSlices({in.size.width, in.size.height + 1});
  return filled<u32>(worker, size, byVoxel(size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                       return y < in.size.height ? in(x, y, z) : Flood::dry;
                     }));
}

/// Runs a `Flood` or a `Travel`. In a volume it is 26-connected, and goes within slices and across them in turn.
template <class W, class Op>
void spread(W& worker, const Op& op) {
  if (!op.levels.isVolume()) {
    worker.run(op);
    return;
  }
  const Frame levels = withWallsBetweenSlices(worker, op.levels);
  const Frame floors = withWallsBetweenSlices(worker, op.floors);
  Op flat = op;
  flat.levels = levels.stacked();
  flat.floors = floors.stacked();
  for (bool unsettled = true; unsettled;) {
    worker.run(flat);
    const Frame changed = worker.template allocateTable<u32>(1);
    sweepThroughSlices(worker, levels.view<u32>(), floors.view<const u32>(), op.rule(), changed.data<u32>());
    unsettled = worker.template readTable<u32>(changed).front() != 0;
  }
  const View<const u32> in = levels.view<const u32>();
  const View<u32> out = op.levels.template view<u32>();
  worker.fill(out, byVoxel(out.size, [=] CELLREEL_PORTABLE(int x, int y, int z) { return in(x, y, z); }));
}

/// The index of a pixel's best neighbour, or its own if none is lower.
template <bool InAVolume, class Rank>
CELLREEL_PORTABLE u32 bestNeighbourOf(View<u32> levels, int x, int y, int z, u32 floor, const StepLengths& lengths,
                                      Rank rank) {
  constexpr int order[]{1, 3, 5, 7, 0, 2, 6, 8};
  const Size size = levels.size;
  const auto indexOf = [&](int column, int row, int slice) {
    return static_cast<u32>((slice * size.height + row) * size.width + column);
  };
  const u32 level = levels(x, y, z);
  u32 best = Flood::dry;
  u32 parent = indexOf(x, y, z);
  const auto consider = [&](int tap, int slice, u32 length) {
    const int column = x + tap % 3 - 1;
    const int row = y + tap / 3 - 1;
    if (!size.contains(column, row) || levels(column, row, slice) >= level) return;
    const u32 own = rank(levels(column, row, slice), length, floor);
    if (own >= best) return;
    best = own;
    parent = indexOf(column, row, slice);
  };
  CELLREEL_UNROLL
  for (const int tap : order) consider(tap, z, StepLengths::withinSlice(tap));
  if constexpr (InAVolume)
    for (int slice = z > 0 ? z - 1 : 1; slice < lesser(z + 2, size.depth); slice += 2)
      for (int tap = 0; tap < 9; ++tap) consider(tap, slice, lengths.acrossSlices(tap));
  return parent;
}

/// Gives each pixel that a flood has reached the label of the seed that its best neighbours lead to, in place of its
/// level. `rank(level, length, floor)` is lowest for the best one. Among equals, the first of above, left, right,
/// below, the corners, and then the slices before and after in raster order wins. `floors` is overwritten.
template <class W, class Rank>
void labelByDescent(W& worker, View<u32> levels, View<u32> floors, View<const u32> seeds, Rank rank) {
  const Size size = levels.size;
  const auto parents = floors;
  const StepLengths lengths(size);
  if (size.isVolume())
    worker.forEachPixel(size, byVoxel(size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                          const bool descends = levels(x, y, z) != Flood::dry && seeds(x, y, z) == 0;
                          parents(x, y, z) =
                              descends ? bestNeighbourOf<true>(levels, x, y, z, floors(x, y, z), lengths, rank)
                                       : (z * size.height + y) * size.width + x;
                        }));
  else
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      const bool descends = levels(x, y) != Flood::dry && seeds(x, y) == 0;
      parents(x, y) =
          descends ? bestNeighbourOf<false>(levels, x, y, 0, floors(x, y), lengths, rank) : y * size.width + x;
    });
  worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
    levels(x, y) = levels(x, y) == Flood::dry ? 0 : seeds.data[rootOf(parents.data, y * size.width + x)];
  });
}

}  // namespace cellreel::op
