#pragma once

#include <cmath>

#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel::op {

/// For each pixel, the place of the nearest pixel in its slice of `mask` that equals `feature`, as y × 65536 + x.
/// Among equally near ones the leftmost wins, then the topmost. Each backend has its own code for it.
struct FindNearest {
  static constexpr u32 none = ~0U;

  Frame mask;
  u8 feature = 0;
  /// Features farther away than this may be missed.
  int reach = 65536;

  CELLREEL_PORTABLE static u32 placeOf(int x, int y) { return static_cast<u32>(y) << 16U | static_cast<u32>(x); }
  CELLREEL_PORTABLE static int columnOf(u32 place) { return static_cast<int>(place & 0xFFFFU); }
  CELLREEL_PORTABLE static int rowOf(u32 place) { return static_cast<int>(place >> 16U); }
  CELLREEL_PORTABLE static int squaredDistance(u32 place, int x, int y) {
    return (columnOf(place) - x) * (columnOf(place) - x) + (rowOf(place) - y) * (rowOf(place) - y);
  }
};

/// The nearest feature of a whole volume, from those of its slices. Among equals, the nearest slice wins, then the
/// first.
struct NearestVoxel {
  /// It looks no farther than the root of `limit`.
  CELLREEL_PORTABLE NearestVoxel(View<const u32> places, int x, int y, int z, float limit) {
    for (int turn = 0; turn < 2 * places.size.depth; ++turn) {
      const int steps = (turn + 1) / 2;
      const int other = turn % 2 == 1 ? z - steps : z + steps;
      const float apart = static_cast<float>(steps) * places.size.zStep;
      if (apart * apart >= squaredDistance || apart * apart > limit) return;
      const u32 own = other >= 0 && other < places.size.depth ? places(x, y, other) : FindNearest::none;
      if (own == FindNearest::none) continue;
      const float squared = static_cast<float>(FindNearest::squaredDistance(own, x, y)) + apart * apart;
      if (squared >= squaredDistance || squared > limit) continue;
      squaredDistance = squared;
      place = own;
      slice = other;
    }
  }

  float squaredDistance = HUGE_VALF;
  u32 place = FindNearest::none;
  int slice = 0;
};

/// The Euclidean distance to the background; without any, the frame's diagonal.
struct Distance {
  Frame mask;

  template <class W>
  Frame run(W& worker) const {
    const Frame places = worker.run(FindNearest{mask});
    const auto nearest = places.view<const u32>();
    const Size size = mask.size();
    const double deep = size.isVolume() ? 1.0 * size.depth * size.zStep : 0;
    const auto diagonal = static_cast<float>(std::hypot(std::hypot(size.width, size.height), deep));
    if (size.isVolume())
      return filled<float>(worker, size, byVoxel(size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                             return lesser(diagonal, sqrtf(NearestVoxel(nearest, x, y, z, HUGE_VALF).squaredDistance));
                           }));
    return filled<float>(worker, mask.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 place = nearest(x, y);
      return place == FindNearest::none ? diagonal
                                        : sqrtf(static_cast<float>(FindNearest::squaredDistance(place, x, y)));
    });
  }
};

/// Gives each pixel within `distance` of a cell the label of the nearest one.
struct GrowLabels {
  Frame labels;
  double distance = 0;

  template <class W>
  Frame run(W& worker) const {
    const Frame places =
        worker.run(FindNearest{worker.run(Convert{labels, PixelType::U8}), maskOn, static_cast<int>(distance)});
    const auto nearest = places.view<const u32>();
    const auto in = labels.view<const u32>();
    if (const auto squared = static_cast<float>(distance * distance); labels.isVolume())
      return filled<u32>(worker, in.size, byVoxel(in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                           const NearestVoxel found(nearest, x, y, z, squared);
                           if (found.place == FindNearest::none) return 0U;
                           return in(FindNearest::columnOf(found.place), FindNearest::rowOf(found.place), found.slice);
                         }));
    const auto limit = static_cast<int>(distance * distance);
    return filled<u32>(worker, labels.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 place = nearest(x, y);
      const bool near = place != FindNearest::none && FindNearest::squaredDistance(place, x, y) <= limit;
      return near ? in(FindNearest::columnOf(place), FindNearest::rowOf(place)) : 0;
    });
  }
};

using DistanceOps = OpList<Distance, GrowLabels>;

}  // namespace cellreel::op
