#pragma once

#include <cmath>
#include <numbers>

namespace cellreel {

/// A straight rod with round ends. Its length is from tip to tip.
struct RodSize {
  /// The one that has this area and the major axis of this ellipse. A slight bend changes neither.
  RodSize(double area, double majorAxis) {
    constexpr double pi = std::numbers::pi;
    // Both for a radius of 1, by the length of the straight part.
    const auto areaOf = [](double straight) { return 2 * straight + pi; };
    const auto momentOf = [](double straight) {
      return ((straight / 6 + pi / 4) * straight + 4.0 / 3) * straight + pi / 4;
    };
    const double slenderness = std::pow(majorAxis / 4, 2) / area;
    double straight = 0;
    for (int halving = 0; halving < 24; ++halving)
      if (const double longer = straight + std::ldexp(256.0, -halving);
          momentOf(longer) < slenderness * std::pow(areaOf(longer), 2))
        straight = longer;
    width = 2 * std::sqrt(area / areaOf(straight));
    length = width * (1 + straight / 2);
  }

  double length;
  double width;
};

}  // namespace cellreel
