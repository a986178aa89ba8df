#pragma once

#include <cmath>
#include <numbers>

// A cell's diameter is that of a disk with its area.
namespace cellreel {

inline double diameterOfDisk(double area) {
  return 2 * std::sqrt(area / std::numbers::pi);
}

inline double diameterOfBall(double volume) {
  return std::cbrt(6 / std::numbers::pi * volume);
}

inline double volumeOfBall(double diameter) {
  return std::numbers::pi / 6 * diameter * diameter * diameter;
}

inline double areaOfDisk(double diameter) {
  return std::numbers::pi / 4 * diameter * diameter;
}

}  // namespace cellreel
