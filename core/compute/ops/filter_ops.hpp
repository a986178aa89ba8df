#pragma once

#include <vector>

#include "core/compute/frame.hpp"

// Neighbourhood filters. Each backend has its own tuned code for these.
namespace cellreel::op {

/// The exact median of a square window through all `frames`, whose count is odd. It keeps the pixel type.
struct Median {
  std::vector<Frame> frames;
  int radius = 1;
};

/// The 3×3 median, `repeat` times, without leaving the cache between repeats.
struct RepeatedMedian3 {
  Frame input;
  int repeat = 1;
};

/// Convolves rows, then columns, with one symmetric kernel that sums to 1, and gives floats.
/// `weights[k]` applies at distance k + 1. Both backends add weighted differences from the centre in that order.
struct Separable {
  Frame input;
  std::vector<float> weights;
  /// For a volume, a last pass through its slices.
  std::vector<float> depthWeights{};
};

constexpr int maxPatchRadius = 7;
constexpr int maxSearchRadius = 15;

struct NonLocalMeans {
  Frame input;
  int patchRadius = 3;
  int searchRadius = 10;
  double h = 1;
  double sigma = 0;

  /// A weight is min(1, 2^(slope × sum of squared differences + offset)).
  struct Exponent {
    float slope;
    float offset;
  };

  Exponent exponent() const {
    constexpr double log2OfE = 1.4426950408889634;
    // As h falls to 0 the weight becomes a step; this keeps it a finite one.
    const double scale = log2OfE / greater(h * h, 1e-24 + 1e-12 * sigma * sigma);
    const double side = 2 * patchRadius + 1;
    return {static_cast<float>(-scale / (side * side)), static_cast<float>(2 * sigma * sigma * scale)};
  }
};

/// round(65535 × the share of the window that is no brighter than its centre), from and to U16.
struct LocalRank {
  Frame levels;
  int radius = 31;
};

CELLREEL_PORTABLE constexpr u16 shareAsLevel(u64 part, u64 whole) {
  return static_cast<u16>((part * 131070 + whole) / (2 * whole));
}

}  // namespace cellreel::op
