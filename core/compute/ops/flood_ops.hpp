#pragma once

#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"

// Reconstruction and the watershed, which are both one flood.
namespace cellreel::op {

/// Lowers `levels` in place until none exceeds max(its floor, an 8-neighbour's level + `step`). They start at or above
/// their floors. That state is unique, so each backend may reach it in any order with its own code.
struct Flood {
  /// As a floor, a wall; as a level, not reached.
  static constexpr u32 dry = ~0U;

  Frame levels;
  Frame floors;
  u32 step = 0;

  CELLREEL_PORTABLE static u32 reached(u32 neighbour, u32 floor, u32 step) {
    return greater(floor, lesser(neighbour, dry - step) + step);
  }
};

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
/// has taken at that height. A pixel takes the label of its lowest neighbour; among equals, the first of above, left,
/// right, below, and then the corners in raster order.
struct Watershed {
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

    const auto parents = floors;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      constexpr int order[]{1, 3, 5, 7, 0, 2, 6, 8};
      u32 lowest = levels(x, y);
      int parent = y * size.width + x;
      if (lowest != Flood::dry && labels(x, y) == 0) {
        CELLREEL_UNROLL
        for (const int tap : order) {
          const int column = x + tap % 3 - 1;
          const int row = y + tap / 3 - 1;
          if (!size.contains(column, row) || levels(column, row) >= lowest) continue;
          lowest = levels(column, row);
          parent = row * size.width + column;
        }
      }
      parents(x, y) = parent;
    });
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      levels(x, y) = levels(x, y) == Flood::dry ? 0 : labels.data[rootOf(parents.data, y * size.width + x)];
    });
    return flood.levels;
  }
};

using FloodOps = OpList<Reconstruct, FindBasins, Watershed>;

}  // namespace cellreel::op
