#pragma once

#include <cmath>
#include <numbers>

// A cell's diameter is that of a disk with its area.
namespace cellreel {

inline double diameterOfDisk(double area) {
  return 2 * std::sqrt(area / std::numbers::pi);
}

inline double areaOfDisk(double diameter) {
  return std::numbers::pi / 4 * diameter * diameter;
}

}  // namespace cellreel
