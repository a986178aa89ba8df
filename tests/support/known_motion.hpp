#pragma once

#include "tests/support/support.hpp"

namespace cellreel::test {

/// A smooth texture without a pattern, whose pixel (x, y) shows what lies at `placeOf(x, y)`.
inline Frame textureAt(Size size, const std::function<Point(Point)>& placeOf) {
  return makeFrame(size, PixelType::U16, [&](int x, int y) {
    const Point place = placeOf({1.0 * x, 1.0 * y});
    double sum = 0;
    for (int wave = 1; wave <= 14; ++wave)
      sum += std::sin(0.06 * wave * place.dot({std::cos(2.4 * wave), std::sin(2.4 * wave)}) + wave * wave);
    return 5000 + 200 * sum;
  });
}

}  // namespace cellreel::test
