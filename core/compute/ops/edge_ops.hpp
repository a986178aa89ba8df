#pragma once

#include "core/compute/ops/pixel_ops.hpp"

namespace cellreel::op {

/// Sobel's gradient, per pixel of distance, at the middle of the 3×3 square whose corner is (x, y).
struct Gradient {
  float across;
  float down;

  CELLREEL_PORTABLE Gradient(View<const float> in, int x, int y)
      : across(((in(x + 2, y) - in(x, y)) + 2 * (in(x + 2, y + 1) - in(x, y + 1)) + (in(x + 2, y + 2) - in(x, y + 2))) /
               8),
        down(((in(x, y + 2) - in(x, y)) + 2 * (in(x + 1, y + 2) - in(x + 1, y)) + (in(x + 2, y + 2) - in(x + 2, y))) /
             8) {}
};

/// The gradient's length where it peaks along its own direction, rounded to 45°, and 0 elsewhere.
struct EdgeStrength {
  Frame input;

  template <class W>
  Frame run(W& worker) const {
    const Frame padded = worker.run(PadAsFloat{input, 2});
    const Frame squares = worker.allocate(input.size().padded(1), PixelType::F32);
    const auto in = padded.view<const float>();
    const auto squared = squares.view<float>();
    worker.forEachPixel(squared.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const Gradient gradient(in, x, y);
      squared(x, y) = gradient.across * gradient.across + gradient.down * gradient.down;
    });
    Frame result = worker.allocate(input.size(), PixelType::F32);
    const auto out = result.view<float>();
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      constexpr float tangentOfHalfASector = 0.41421356F;
      const Gradient gradient(in, x + 1, y + 1);
      const bool level = fabsf(gradient.down) < tangentOfHalfASector * fabsf(gradient.across);
      const bool upright = fabsf(gradient.across) < tangentOfHalfASector * fabsf(gradient.down);
      const bool rising = (gradient.across < 0) != (gradient.down < 0);
      // All four are loaded, since a choice among values vectorises and one among places does not.
      const auto neighbour = [&](int step) {
        const float beside = squared(x + 1 + step, y + 1);
        const float below = squared(x + 1, y + 1 + step);
        const float onRising = squared(x + 1 - step, y + 1 + step);
        const float onFalling = squared(x + 1 + step, y + 1 + step);
        const float slanted = rising ? onRising : onFalling;
        const float steep = upright ? below : slanted;
        return level ? beside : steep;
      };
      const float own = squared(x + 1, y + 1);
      // Of two equal pixels astride an edge, the first stays.
      const float peak = own > neighbour(-1) ? own : 0;
      out(x, y) = sqrtf(own >= neighbour(1) ? peak : 0);
    });
    return result;
  }
};

using EdgeOps = OpList<EdgeStrength>;

}  // namespace cellreel::op
