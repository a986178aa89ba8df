#pragma once

#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/level_ops.hpp"

namespace cellreel::op {

/// Tells specks from the specimen. A speck lies far from the frame's usual level, is at most 4 px wide, and ends in a
/// cliff on every side, which nothing does that has come through the optics.
struct SpeckRule {
  float usualLevel = 0;
  float leastHeight = HUGE_VALF;

  CELLREEL_PORTABLE bool mayBeSpeck(float value) const { return fabsf(value - usualLevel) > leastHeight; }

  /// The pixel's own value, or for a speck the mean of the nearest pixels around it.
  CELLREEL_PORTABLE float mended(const FloatView& in, int x, int y) const {
    constexpr int widest = 4;
    constexpr float mostTail = 0.1F;
    const float own = in(x, y);
    if (!mayBeSpeck(own)) return own;
    float around = 0;
    for (int axis = 0; axis < 2; ++axis) {
      int width = 1;
      for (int way = -1; way <= 1; way += 2) {
        const auto heightAt = [&](int steps) {
          const int column = x + (axis == 0 ? way * steps : 0);
          const int row = y + (axis == 1 ? way * steps : 0);
          return in.size.contains(column, row) ? (in(column, row) - usualLevel) / (own - usualLevel) : 0;
        };
        int foot = 1;
        for (; width <= widest && heightAt(foot) > 0.5F; ++foot) ++width;
        const float cliff = heightAt(foot - 1) - heightAt(foot);
        if (width > widest || heightAt(foot) - heightAt(foot + 1) > mostTail * cliff) return own;
        around += heightAt(foot) * (own - usualLevel) / 4;
      }
    }
    return usualLevel + around;
  }
};

/// A grey frame without its specks, in which the specimen is mirrored into the pixels that show none.
struct Mend {
  Frame input;
  SpeckRule specks;
  /// Optional: what `FindNearest` gives for the pixels that show the specimen.
  Frame nearestShown{};

  CELLREEL_PORTABLE static u32 mirrorOf(View<const u32> nearest, int x, int y) {
    const u32 edge = nearest(x, y);
    const int column = 2 * FindNearest::columnOf(edge) - x;
    const int row = 2 * FindNearest::rowOf(edge) - y;
    return nearest.nearest(column, row);
  }

  template <class W>
  Frame run(W& worker) const {
    // The GPU is quicker to copy a frame than to wait for its range.
    if (!W::isGpu && !nearestShown) {
      const ValueRange range = worker.template readTable<ValueRange>(worker.run(FindRange{input})).front();
      if (!specks.mayBeSpeck(range.low()) && !specks.mayBeSpeck(range.high())) return input;
    }
    Frame result = worker.allocate(input.size(), input.type());
    const auto in = input.floats();
    const auto nearest = nearestShown.view<const u32>();
    const auto wholeOut = result.view<u16>();
    const auto floatOut = result.view<float>();
    const SpeckRule rule = specks;
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const u32 place = nearest.data != nullptr ? mirrorOf(nearest, x, y) : FindNearest::placeOf(x, y);
      const float value = rule.mended(in, FindNearest::columnOf(place), FindNearest::rowOf(place));
      if (in.type == PixelType::F32)
        floatOut(x, y) = value;
      else
        wholeOut(x, y) = static_cast<u16>(clamped(value + 0.5F, 0.F, 65535.F));
    });
    return result;
  }
};

}  // namespace cellreel::op
