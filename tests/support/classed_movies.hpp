#pragma once

#include "tests/support/support.hpp"

namespace cellreel::test {

/// Of one brightness, 160 × 100: rough to the left of `edge`, and smooth to its right.
inline Frame roughUpTo(int edge, int seed) {
  return makeFrame({160, 100}, PixelType::U16, [=](int x, int y) {
    const auto noise = [&](int cell, int levels) {
      return static_cast<int>(mixBits(cell + 77777 * seed + 1) % levels) - levels / 2;
    };
    return 2000 + noise(x + 999 * y, 20) + (x < edge ? noise(x / 2 + 999 * (y / 2), 800) : 0);
  });
}

/// Six columns and four rows of cells, 30 px apart from (15, 15). Those of the first `rounded` columns are small and
/// bright. All vary a little.
inline Frame cellsWithRounded(int rounded, int seed) {
  return makeFrame({180, 120}, PixelType::U16, [=](int x, int y) {
    const u64 own = mixBits(x / 30 + 9 * (y / 30) + 99 * seed + 1);
    const bool round = x / 30 < rounded;
    const double out = std::hypot((x % 30 - 15) / (round ? 1 : 1.3), y % 30 - 15);
    return (out < (round ? 5 : 8) + 0.1 * (own % 10) ? (round ? 3000 : 1500) + own % 400 : 100) +
           mixBits(x + 999 * y) % 30;
  });
}

inline Recipe classedCells() {
  return chain(
      R"({"type": "threshold", "method": "manual", "value": 800}, {"type": "label"}, {"type": "classify_cells"})");
}

}  // namespace cellreel::test
