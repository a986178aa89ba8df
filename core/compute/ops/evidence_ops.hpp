#pragma once

#include <cmath>

#include "core/compute/worker.hpp"

// The pixel formulas that decide what is a cell. All their inputs are floats.
namespace cellreel::op {

/// The mask of values above both a threshold table's value and `level` of the way from `low` to `high`.
struct CutBetween {
  Frame input;
  Frame low;
  Frame high;
  float level = 0.5;
  Frame threshold;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.view<const float>();
    const auto lows = low.view<const float>();
    const auto highs = high.view<const float>();
    const auto* least = threshold.data<const float>();
    const float share = level;
    return filled<u8>(worker, input.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      return in(x, y) > greater(*least, lows(x, y) + share * (highs(x, y) - lows(x, y))) ? maskOn : 0;
    });
  }
};

struct Absolute {
  Frame input;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.view<const float>();
    return filled<float>(worker, input.size(), [=] CELLREEL_PORTABLE(int x, int y) { return fabsf(in(x, y)); });
  }
};

/// Darkness, its wide mean and texture as one score. Texture saturates, so that a halo cannot outvote its brightness.
struct PhaseScore {
  Frame darkness;
  Frame wideDarkness;
  Frame texture;
  float wideWeight = 0;
  float textureWeight = 0;
  float halfTexture = 1;

  template <class W>
  Frame run(W& worker) const {
    const auto dark = darkness.view<const float>();
    const auto wide = wideDarkness.view<const float>();
    const auto grain = texture.view<const float>();
    const float ofWide = wideWeight;
    const float ofGrain = textureWeight;
    const float half = halfTexture;
    return filled<float>(worker, darkness.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      return dark(x, y) + ofWide * wide(x, y) + ofGrain * grain(x, y) / (grain(x, y) + half);
    });
  }
};

using EvidenceOps = OpList<CutBetween, Absolute, PhaseScore>;

}  // namespace cellreel::op
