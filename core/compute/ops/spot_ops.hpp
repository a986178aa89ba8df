#pragma once

#include "core/compute/ops/cell_ops.hpp"

// Finding small bright spots in a frame that is smoothed to their size.
namespace cellreel::op {

struct Pixel {
  int x = 0;
  int y = 0;
  int slice = 0;
};

/// Of one slice.
struct SpotLandscape {
  View<const float> smooth;
  float sigma = 1;

  /// The mean downward curvature, scaled to the height of a Gaussian spot of this sigma.
  CELLREEL_PORTABLE float peakedness(int x, int y) const {
    const float centre = smooth.nearest(x, y);
    return 2 * sigma * sigma *
           (((centre - smooth.nearest(x - 1, y)) + (centre - smooth.nearest(x + 1, y))) +
            ((centre - smooth.nearest(x, y - 1)) + (centre - smooth.nearest(x, y + 1))));
  }

  /// The same from the flattest direction and less a share of the slope, so that ridges and rims have none.
  CELLREEL_PORTABLE float height(int x, int y) const {
    const auto at = [&](int dx, int dy) { return smooth.nearest(x + dx, y + dy); };
    const float stretch = ((at(-1, 0) - at(0, -1)) + (at(1, 0) - at(0, 1))) / 2;
    const float twist = ((at(1, 1) - at(1, -1)) + (at(-1, -1) - at(-1, 1))) / 4;
    const float across = (at(1, 0) - at(-1, 0)) / 2;
    const float down = (at(0, 1) - at(0, -1)) / 2;
    constexpr float slopeShare = 0.6F;
    return peakedness(x, y) - 4 * sigma * sigma * sqrtf(stretch * stretch + twist * twist) -
           slopeShare * sigma * sqrtf(across * across + down * down);
  }

  /// How far the pixel stands above its surroundings, all but two eighths of them, which neighbouring spots may fill.
  /// A small nucleus's rim curves like a spot, but stands above nothing on its inner side.
  CELLREEL_PORTABLE float prominence(int x, int y) const {
    const auto straight = static_cast<int>(rintf(2.5F * sigma));
    const auto slanted = static_cast<int>(rintf(1.77F * sigma));
    float highest[3]{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF};
    for (int tap = 0; tap < 9; ++tap) {
      if (tap == 4) continue;
      const int reach = tap % 2 == 0 ? slanted : straight;
      float value = smooth.nearest(x + (tap % 3 - 1) * reach, y + (tap / 3 - 1) * reach);
      for (float& kept : highest) {
        const float lower = lesser(kept, value);
        kept = greater(kept, value);
        value = lower;
      }
    }
    return smooth(x, y) - highest[2];
  }

  /// Among equals, the first in raster order is the peak.
  CELLREEL_PORTABLE bool isPeak(int x, int y) const {
    const float own = peakedness(x, y);
    const int reach = static_cast<int>(sigma) + 1;
    for (int dy = -reach; dy <= reach; ++dy)
      for (int dx = -reach; dx <= reach; ++dx) {
        if (!smooth.size.contains(x + dx, y + dy) || dx * dx + dy * dy > greater(2, reach * reach)) continue;
        const float other = peakedness(x + dx, y + dy);
        if (other > own || (other == own && (dy < 0 || (dy == 0 && dx < 0)))) return false;
      }
    return true;
  }
};

/// Whether no pixel of the slices nearby is more peaked. A microscope draws a spot about three times as long along z.
CELLREEL_PORTABLE inline bool isPeakInDepth(View<const float> smooth, float sigma, int x, int y, int z) {
  const float own = SpotLandscape{smooth.slice(z), sigma}.peakedness(x, y);
  const int slices = greater(1, static_cast<int>(2.5F * sigma / smooth.size.zStep));
  const int reach = greater(1, static_cast<int>(sigma));
  for (int other = greater(0, z - slices); other <= lesser(z + slices, smooth.size.depth - 1); ++other)
    for (int dy = -reach; other != z && dy <= reach; ++dy)
      for (int dx = -reach; dx <= reach; ++dx) {
        const float rival = SpotLandscape{smooth.slice(other), sigma}.peakedness(x + dx, y + dy);
        if (rival > own || (rival == own && other < z)) return false;
      }
  return true;
}

/// The least height of a spot: the root of `floorSquared` + `gain` × light, or `contrast` × light if that is more.
/// The light is what lies under the spot, above `background`.
struct SpotThreshold {
  float floorSquared = 0;
  float gain = 0;
  float contrast = 0;
  float background = 0;

  CELLREEL_PORTABLE float at(float level) const {
    const float light = greater(0.F, level - background);
    return greater(sqrtf(floorSquared + gain * light), contrast * light);
  }
};

/// The mask of the spots' middle pixels.
struct FindSpots {
  Frame smooth;
  float sigma = 1;
  SpotThreshold threshold;
  /// Optional, of any type: spots lie where it is above 0.
  Frame within;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(smooth.size(), PixelType::U8);
    const auto all = smooth.view<const float>();
    const float width = sigma;
    const SpotThreshold least = threshold;
    const float lowest = sqrtf(threshold.floorSquared);
    const auto where = within.floats();
    const auto out = result.view<u8>();
    forEachVoxel(worker, out.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
      const SpotLandscape land{all.slice(z), width};
      out(x, y, z) = 0;
      if (!(land.peakedness(x, y) > lowest) || (where.data != nullptr && !(where.slice(z)(x, y) > 0))) return;
      const float height = land.height(x, y);
      // Smoothing has halved the spot.
      const float needed = least.at(land.smooth(x, y) - height / 2);
      // A Gaussian spot's prominence is 0.4 of its height.
      if (height > needed && land.prominence(x, y) > 0.2F * needed && land.isPeak(x, y)) out(x, y, z) = maskOn;
    });
    if (out.size.isVolume())
      worker.forEachPixel(out.size, byVoxel(out.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                            if (out(x, y, z) != 0 && !isPeakInDepth(all, width, x, y, z)) out(x, y, z) = 0;
                          }));
    return result;
  }
};

/// Widens labels of single pixels to disks or balls. Where they meet, the nearer middle wins.
struct PaintDisks {
  Frame points;
  float radius = 1;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(points.size(), PixelType::U32);
    worker.clear(result);
    const auto in = points.view<const u32>();
    const auto out = result.view<u32>();
    const auto reach = static_cast<int>(radius);
    const auto limit = static_cast<int>(radius * radius);
    // The highest byte holds the nearness, so that one maximum settles each pixel in any order of work.
    const int slices = in.size.slicesWithin(radius);
    forEachVoxel(worker, in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
      if (in(x, y, z) == 0) return;
      for (int dz = -slices; dz <= slices; ++dz)
        for (int dy = -reach; dy <= reach; ++dy)
          for (int dx = -reach; dx <= reach; ++dx) {
            const float deep = static_cast<float>(dz) * in.size.zStep;
            const int squared = dx * dx + dy * dy + static_cast<int>(deep * deep);
            if (squared > limit || !in.size.contains(x + dx, y + dy, z + dz)) continue;
            const auto nearness = static_cast<u32>(255 - divideUp(255 * squared, greater(limit, 1)));
            raiseAtomically(&out(x + dx, y + dy, z + dz), nearness << 24U | in(x, y, z));
          }
    });
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) { out(x, y) &= highestLabel; });
    return result;
  }
};

struct LocatedSpot {
  float x = 0;
  float y = 0;
  float slice = 0;
  float height = 0;
};

/// Yields a table of LocatedSpot. It climbs from each start to the peak nearby, and lays a parabola through that.
struct LocateSpots {
  Frame smooth;
  float sigma = 1;
  /// At least one.
  std::vector<Pixel> starts;

  CELLREEL_PORTABLE static float vertexOf(float before, float own, float after) {
    const float bend = 2 * own - before - after;
    return bend > 0 ? clamped((after - before) / (2 * bend), -0.5F, 0.5F) : 0;
  }

  CELLREEL_PORTABLE static Pixel uphillFrom(View<const float> smooth, float sigma, Pixel from) {
    const auto at = [&](Pixel pixel) {
      return SpotLandscape{smooth.slice(pixel.slice), sigma}.peakedness(pixel.x, pixel.y);
    };
    Pixel best = from;
    for (int z = from.slice - 1; z <= from.slice + 1; ++z)
      for (int y = from.y - 1; y <= from.y + 1; ++y)
        for (int x = from.x - 1; x <= from.x + 1; ++x)
          if (smooth.size.contains(x, y, z) && at({x, y, z}) > at(best)) best = {x, y, z};
    return best;
  }

  template <class W>
  Frame run(W& worker) const {
    const auto count = static_cast<int>(starts.size());
    const Frame listed = worker.uploadTable(starts);
    Frame table = worker.template allocateUnsetTable<LocatedSpot>(count);
    const auto* from = listed.data<const Pixel>();
    auto* found = table.data<LocatedSpot>();
    const auto all = smooth.view<const float>();
    const float width = sigma;
    worker.forEachPixel({count, 1}, [=] CELLREEL_PORTABLE(int index, int) {
      Pixel peak = from[index];
      for (int step = 0; step <= static_cast<int>(width); ++step) peak = uphillFrom(all, width, peak);
      const auto land = [&](int dz) {
        return SpotLandscape{all.slice(clamped(peak.slice + dz, 0, all.size.depth - 1)), width};
      };
      const auto at = [&](int dx, int dy, int dz) { return land(dz).peakedness(peak.x + dx, peak.y + dy); };
      const float own = at(0, 0, 0);
      found[index] = {static_cast<float>(peak.x) + vertexOf(at(-1, 0, 0), own, at(1, 0, 0)),
                      static_cast<float>(peak.y) + vertexOf(at(0, -1, 0), own, at(0, 1, 0)),
                      static_cast<float>(peak.slice) + vertexOf(at(0, 0, -1), own, at(0, 0, 1)),
                      land(0).height(peak.x, peak.y)};
    });
    return table;
  }
};

/// Yields a table of floats: the frame's value at each of at least one pixel.
struct ReadPixels {
  Frame input;
  std::vector<Pixel> pixels;

  template <class W>
  Frame run(W& worker) const {
    const auto count = static_cast<int>(pixels.size());
    const Frame listed = worker.uploadTable(pixels);
    Frame table = worker.template allocateUnsetTable<float>(count);
    const auto* at = listed.data<const Pixel>();
    auto* values = table.data<float>();
    const auto in = input.floats();
    worker.forEachPixel({count, 1}, [=] CELLREEL_PORTABLE(int index, int) {
      values[index] = in.slice(clamped(at[index].slice, 0, in.size.depth - 1)).nearest(at[index].x, at[index].y);
    });
    return table;
  }
};

using SpotOps = OpList<FindSpots, PaintDisks, LocateSpots, ReadPixels>;

}  // namespace cellreel::op
