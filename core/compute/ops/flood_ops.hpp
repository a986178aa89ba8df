#pragma once

#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

// Reconstruction, the watershed and propagation, which are each one flood.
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
  };
  static Rule rule() { return {}; }
};

template <class Rule>
CELLREEL_PORTABLE u32 reachedFromOne(Rule rule, u32 neighbour, bool diagonal, u32 floor) {
  return rule.reached(diagonal ? Flood::dry : neighbour, diagonal ? neighbour : Flood::dry, floor);
}

/// Gives each pixel that a flood has reached the label of the seed that its best neighbours lead to, in place of its
/// level. `rank(level, diagonal, floor)` is lowest for the best one. Among equals, the first of above, left, right,
/// below, and then the corners in raster order wins. `floors` is overwritten.
template <class W, class Rank>
void labelByDescent(W& worker, View<u32> levels, View<u32> floors, View<const u32> seeds, Rank rank) {
  const Size size = levels.size;
  const auto parents = floors;
  worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
    constexpr int order[]{1, 3, 5, 7, 0, 2, 6, 8};
    u32 best = Flood::dry;
    int parent = y * size.width + x;
    if (levels(x, y) != Flood::dry && seeds(x, y) == 0) {
      CELLREEL_UNROLL
      for (const int tap : order) {
        const int column = x + tap % 3 - 1;
        const int row = y + tap / 3 - 1;
        if (!size.contains(column, row) || levels(column, row) >= levels(x, y)) continue;
        const u32 own = rank(levels(column, row), tap % 2 == 0, floors(x, y));
        if (own >= best) continue;
        best = own;
        parent = row * size.width + column;
      }
    }
    parents(x, y) = parent;
  });
  worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
    levels(x, y) = levels(x, y) == Flood::dry ? 0 : seeds.data[rootOf(parents.data, y * size.width + x)];
  });
}

/// Grey reconstruction of `marker`, which is first clipped to `input`. Without a marker, it is `input` moved by `h`.
struct Reconstruct {
  Frame input;
  Frame marker;
  float h = 0;
  bool byDilation = true;

  template <class W>
  Frame run(W& worker) const {
    const Flood flood{worker.allocate(input.size(), PixelType::U32), worker.allocate(input.size(), PixelType::U32)};
    const auto levels = flood.levels.view<u32>();
    const auto floors = flood.floors.view<u32>();
    const auto in = input.floats();
    const auto seeds = (marker ? marker : input).floats();
    const bool floats = input.type() == PixelType::F32;
    const float depth = floats ? h : std::round(h);
    const float shift = marker ? 0 : depth * (byDilation ? -1.F : 1.F);
    const float lowest = byDilation && !marker ? 0 : -HUGE_VALF;
    const float whiteLevel = input.type() == PixelType::U8 ? maskOn : 65535;
    const float highest = floats ? HUGE_VALF : whiteLevel;
    const u32 flip = byDilation ? ~0U : 0;
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 floor = orderedKey(in(x, y)) ^ flip;
      floors(x, y) = floor;
      levels(x, y) = greater(floor, orderedKey(clamped(seeds(x, y) + shift, lowest, highest)) ^ flip);
    });
    worker.run(flood);
    const Frame result = worker.allocate(in.size, PixelType::F32);
    const auto out = result.view<float>();
    worker.forEachPixel(in.size,
                        [=] CELLREEL_PORTABLE(int x, int y) { out(x, y) = fromOrderedKey(levels(x, y) ^ flip); });
    return worker.run(Convert{result, input.type()});
  }
};

/// A landscape of 16-bit levels, walled in by a mask if there is one.
struct Terrain {
  View<const u16> heights;
  View<const u8> mask;

  CELLREEL_PORTABLE bool open(int x, int y) const { return mask.data == nullptr || mask(x, y) != 0; }
};

/// Labels the minima from which the water must rise by more than `depth` to reach a lower one.
struct FindBasins {
  Levels landscape;
  Frame mask;
  double depth = 0;

  template <class W>
  Frame run(W& worker) const {
    const Size size = landscape.levels.size();
    const Flood flood{worker.allocate(size, PixelType::U32), worker.allocate(size, PixelType::U32)};
    const Frame table = worker.template allocateTable<u32>(1);
    const Terrain terrain{landscape.levels.view<const u16>(), mask.view<const u8>()};
    const auto levels = flood.levels.view<u32>();
    const auto floors = flood.floors.view<u32>();
    const auto* scale = landscape.scale.data<const LevelScale>();
    auto* rise = table.data<u32>();
    const double wanted = depth;
    worker.forEachPixel({1, 1}, [=] CELLREEL_PORTABLE(int, int) {
      *rise = static_cast<u32>(lesser<double>(wanted * scale->perValue, levelCount));
    });
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 wall = terrain.open(x, y) ? 0 : Flood::dry;
      floors(x, y) = terrain.heights(x, y) | wall;
      levels(x, y) = (terrain.heights(x, y) + *rise + 1) | wall;
    });
    worker.run(flood);

    // A lake that nothing has lowered is a regional minimum.
    const Frame flat = worker.allocate(size, PixelType::U8);
    const Frame deep = worker.allocate(size, PixelType::U8);
    const auto flatOut = flat.view<u8>();
    const auto deepOut = deep.view<u8>();
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 own = levels(x, y);
      bool lowest = own != Flood::dry;
      for (int tap = 0; lowest && tap < 9; ++tap) lowest = levels.nearest(x + tap % 3 - 1, y + tap / 3 - 1) >= own;
      flatOut(x, y) = lowest ? maskOn : 0;
      deepOut(x, y) = own - floors(x, y) > *rise ? maskOn : 0;
    });
    return worker.run(LabelComponents{worker.run(KeepMarked{flat, deep})});
  }
};

/// Floods from labelled seeds. The upper half of a level is the water's height, and the lower half the steps that it
/// has taken at that height. A pixel takes the label of its lowest neighbour.
struct Watershed {
  struct ByLevel {
    CELLREEL_PORTABLE u32 operator()(u32 level, bool /*diagonal*/, u32 /*floor*/) const { return level; }
  };

  Frame heights;
  Frame mask;
  Frame seeds;

  template <class W>
  Frame run(W& worker) const {
    const Size size = heights.size();
    const Flood flood{worker.allocate(size, PixelType::U32), worker.allocate(size, PixelType::U32), 1};
    const Terrain terrain{heights.view<const u16>(), mask.view<const u8>()};
    const auto levels = flood.levels.view<u32>();
    const auto floors = flood.floors.view<u32>();
    const auto labels = seeds.view<const u32>();
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      floors(x, y) = static_cast<u32>(terrain.heights(x, y)) << 16U | (terrain.open(x, y) ? 0 : Flood::dry);
      levels(x, y) = floors(x, y) | (labels(x, y) != 0 ? 0 : Flood::dry);
    });
    worker.run(flood);

    labelByDescent(worker, levels, floors, labels, ByLevel());
    return flood.levels;
  }
};

/// Gives each pixel the label of the seed from which it is cheapest to reach. A step costs 1 on flat ground, and up to
/// 1 + `edgeCost` on an edge.
struct Propagate {
  struct ByCost {
    CELLREEL_PORTABLE u32 operator()(u32 level, bool diagonal, u32 cost) const {
      return reachedFromOne(Travel::Rule(), level, diagonal, cost);
    }
  };

  Frame seeds;
  /// Optional: the mask that paths keep to.
  Frame within;
  /// Floats: the size of the gradient.
  Frame slopes;
  /// The mask of the pixels whose edges are free.
  Frame free;
  /// The slope that costs half of `edgeCost`.
  float halfSlope = 1;
  float edgeCost = 0;

  template <class W>
  Frame run(W& worker) const {
    const Size size = seeds.size();
    const Travel travel{worker.allocate(size, PixelType::U32), worker.allocate(size, PixelType::U32)};
    const auto levels = travel.levels.view<u32>();
    const auto costs = travel.floors.view<u32>();
    const auto labels = seeds.view<const u32>();
    const auto open = within.view<const u8>();
    const auto slope = slopes.view<const float>();
    const auto costsNothing = free.view<const u8>();
    const float half = greater(halfSlope, 1e-30F);
    const float most = edgeCost;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float steepness = costsNothing(x, y) != 0 ? 0 : lesser(slope(x, y) / half, 1000.F);
      const float share = steepness * steepness / (steepness * steepness + 1);
      const bool wall = labels(x, y) == 0 && open.data != nullptr && open(x, y) == 0;
      costs(x, y) = wall ? Flood::dry : Travel::unitCost * (1 + static_cast<u32>(most * share));
      levels(x, y) = labels(x, y) != 0 ? 0 : Flood::dry;
    });
    worker.run(travel);
    labelByDescent(worker, levels, costs, labels, ByCost());
    return travel.levels;
  }
};

using FloodOps = OpList<Reconstruct, FindBasins, Watershed, Propagate>;

}  // namespace cellreel::op
