#pragma once

#include "core/formats/memory_movie.hpp"
#include "tests/support/support.hpp"

namespace cellreel::test {

/// `rule` gets each voxel's place, with z in widths of a pixel.
inline Frame makeVolume(Size size, PixelType type, const std::function<double(Point)>& rule) {
  return makeFrame(size, type, [&](int x, int row) {
    return rule({1.0 * x, 1.0 * (row % size.height), 1.0 * size.sliceOfRow(row) * size.zStep});
  });
}

struct Ball {
  Point middle;
  double radius = 0;
};

/// Balls of 1000 with soft edges, on 100, with a little noise.
inline Frame ballsIn(Size size, const std::vector<Ball>& balls) {
  u64 count = 0;
  return makeVolume(size, PixelType::U16, [&](Point place) {
    double share = 0;
    for (const auto& [middle, radius] : balls)
      share = greater(share, 1 / (1 + std::exp(2 * ((place - middle).length() - radius))));
    return 100 + 900 * share + static_cast<double>(mixBits(++count) % 30);
  });
}

}  // namespace cellreel::test
