#pragma once

#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/spreading.hpp"

// Reconstruction, the watershed and propagation, which are each one flood.
namespace cellreel::op {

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
    spread(worker, flood);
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
    spread(worker, flood);

    // A lake that nothing has lowered is a regional minimum.
    const Frame flat = worker.allocate(size, PixelType::U8);
    const Frame deep = worker.allocate(size, PixelType::U8);
    const auto flatOut = flat.view<u8>();
    const auto deepOut = deep.view<u8>();
    forEachVoxel(worker, size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
      const u32 own = levels(x, y, z);
      bool lowest = own != Flood::dry;
      for (int tap = 0; lowest && tap < 9; ++tap)
        lowest = levels.slice(z).nearest(x + tap % 3 - 1, y + tap / 3 - 1) >= own;

      flatOut(x, y, z) = lowest ? maskOn : 0;
      deepOut(x, y, z) = own - floors(x, y, z) > *rise ? maskOn : 0;
    });
    if (size.isVolume())
      worker.forEachPixel(
          size, byVoxel(size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
            for (int tap = 0; flatOut(x, y, z) != 0 && tap < 18; ++tap)
              if (levels.nearest(x + tap % 3 - 1, y + tap / 3 % 3 - 1, z + tap / 9 * 2 - 1) < levels(x, y, z))
                flatOut(x, y, z) = 0;
          }));
    return worker.run(LabelComponents{worker.run(KeepMarked{flat, deep})});
  }
};

/// Floods from labelled seeds. The upper half of a level is the water's height, and the lower half the steps that it
/// has taken at that height. A pixel takes the label of its lowest neighbour.
struct Watershed {
  struct ByLevel {
    CELLREEL_PORTABLE u32 operator()(u32 level, u32 /*length*/, u32 /*floor*/) const { return level; }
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
    spread(worker, flood);

    labelByDescent(worker, levels, floors, labels, ByLevel());
    return flood.levels;
  }
};

/// Gives each pixel the label of the seed from which it is cheapest to reach. A step costs 1 on flat ground, and up to
/// 1 + `edgeCost` on an edge.
struct Propagate {
  struct ByCost {
    CELLREEL_PORTABLE u32 operator()(u32 level, u32 length, u32 cost) const {
      return Travel::Rule::over(length, level, cost);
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
    spread(worker, travel);
    labelByDescent(worker, levels, costs, labels, ByCost());
    return travel.levels;
  }
};

using FloodOps = OpList<Reconstruct, FindBasins, Watershed, Propagate>;

}  // namespace cellreel::op
