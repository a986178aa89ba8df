#pragma once

#include <cmath>

#include "core/compute/framing.hpp"
#include "core/compute/worker.hpp"

namespace cellreel::op {

/// Takes a place in one frame to a place in another. Pixel centres lie at whole numbers.
struct PixelMap {
  float xx = 1;
  float xy = 0;
  float x0 = 0;
  float yx = 0;
  float yy = 1;
  float y0 = 0;

  CELLREEL_PORTABLE bool isIdentity() const { return xx == 1 && yy == 1 && xy == 0 && yx == 0 && x0 == 0 && y0 == 0; }
  CELLREEL_PORTABLE float mapX(float x, float y) const { return xx * x + xy * y + x0; }
  CELLREEL_PORTABLE float mapY(float x, float y) const { return yx * x + yy * y + y0; }
};

/// Bilinear; outside the frame the nearest pixel repeats.
template <class In>
CELLREEL_PORTABLE float interpolate(const In& in, float x, float y) {
  x = clamped(x, 0.F, static_cast<float>(in.size.width - 1));
  y = clamped(y, 0.F, static_cast<float>(in.size.height - 1));
  const auto left = static_cast<int>(x);
  const auto top = static_cast<int>(y);
  const int right = lesser(left + 1, in.size.width - 1);
  const int bottom = lesser(top + 1, in.size.height - 1);
  const float across = x - static_cast<float>(left);
  const float upper = in(left, top) + across * (in(right, top) - in(left, top));
  const float lower = in(left, bottom) + across * (in(right, bottom) - in(left, bottom));
  return upper + (y - static_cast<float>(top)) * (lower - upper);
}

/// Floats of `size`, each read from where `map` takes it in `input`.
struct Warp {
  Frame input;
  PixelMap map;
  Size size;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, PixelType::F32);
    const auto in = input.floats();
    const auto out = result.view<float>();
    const PixelMap to = map;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int column, int row) {
      const auto x = static_cast<float>(column);
      const auto y = static_cast<float>(row);
      out(column, row) = interpolate(in, to.mapX(x, y), to.mapY(x, y));
    });
    return result;
  }
};

/// A mask or labels, each pixel read from the one nearest to where `map` takes it. Outside the frame, a mask repeats
/// its edge, and there are no labels.
struct WarpToNearest {
  Frame input;
  PixelMap map;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(input.size(), input.type());
    const bool labelled = input.kind() == Kind::Labels;
    const auto labelsIn = input.view<const u32>();
    const auto maskIn = input.view<const u8>();
    const auto labelsOut = result.view<u32>();
    const auto maskOut = result.view<u8>();
    const PixelMap to = map;
    worker.forEachPixel(input.size(), [=] CELLREEL_PORTABLE(int column, int row) {
      const auto x = static_cast<int>(floorf(to.mapX(static_cast<float>(column), static_cast<float>(row)) + 0.5F));
      const auto y = static_cast<int>(floorf(to.mapY(static_cast<float>(column), static_cast<float>(row)) + 0.5F));
      if (labelled)
        labelsOut(column, row) = labelsIn.size.contains(x, y) ? labelsIn(x, y) : 0;
      else
        maskOut(column, row) = maskIn.nearest(x, y);
    });
    return result;
  }
};

/// Floats: a grid of square tiles from evenly spread places, side by side. They must fit into the frame.
struct GatherTiles {
  Frame input;
  int side = 0;
  Size grid;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate({side * grid.width, side * grid.height}, PixelType::F32);
    const auto in = input.floats();
    const int tile = side;
    const Size skipped{(input.width() - result.width()) / grid.width, (input.height() - result.height()) / grid.height};
    worker.fill(result.view<float>(), [=] CELLREEL_PORTABLE(int x, int y) {
      return in(x + (2 * (x / tile) + 1) * skipped.width / 2, y + (2 * (y / tile) + 1) * skipped.height / 2);
    });
    return result;
  }
};

/// A part of any frame, of the same type. Each pixel is the one under its centre.
struct Reframe {
  Frame input;
  Framing framing;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(framing.size, input.type());
    const auto in = input.floats();
    void* out = result.data();
    const int width = framing.size.width;
    const auto left = static_cast<float>(framing.corner.x);
    const auto top = static_cast<float>(framing.corner.y);
    const auto step = static_cast<float>(framing.step);
    worker.forEachPixel(framing.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float value = in.nearest(static_cast<int>(left + (static_cast<float>(x) + 0.5F) * step),
                                     static_cast<int>(top + (static_cast<float>(y) + 0.5F) * step));
      const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(y) * width + x;
      if (in.type == PixelType::U8) static_cast<u8*>(out)[index] = static_cast<u8>(value);
      if (in.type == PixelType::U16) static_cast<u16*>(out)[index] = static_cast<u16>(value);
      if (in.type == PixelType::U32) static_cast<u32*>(out)[index] = static_cast<u32>(value);
      if (in.type == PixelType::F32) static_cast<float*>(out)[index] = value;
    });
    return result;
  }
};

/// Floats of `size`: each is the mean of a square of `step` pixels, which weighs them by the share that it covers.
struct MeanOfFootprint {
  Frame input;
  Size size;
  float step = 1;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.floats();
    const float side = step;
    return filled<float>(worker, size, [=] CELLREEL_PORTABLE(int column, int row) {
      const float left = static_cast<float>(column) * side;
      const float top = static_cast<float>(row) * side;
      const auto shareOf = [=](int pixel, float start) {
        return lesser(static_cast<float>(pixel + 1), start + side) - greater(static_cast<float>(pixel), start);
      };
      const float first = in.nearest(static_cast<int>(left), static_cast<int>(top));
      float sum = 0;
      float covered = 0;
      for (auto y = static_cast<int>(top); y < in.size.height && shareOf(y, top) > 0; ++y)
        for (auto x = static_cast<int>(left); x < in.size.width && shareOf(x, left) > 0; ++x) {
          const float weight = shareOf(x, left) * shareOf(y, top);
          sum += weight * (in(x, y) - first);
          covered += weight;
        }
      return first + sum / covered;
    });
  }
};

using WarpOps = OpList<Warp, WarpToNearest, GatherTiles, Reframe, MeanOfFootprint>;

}  // namespace cellreel::op
