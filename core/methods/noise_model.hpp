#pragma once

#include "core/compute/worker.hpp"

namespace cellreel {

/// A camera's noise: the variance is `noise`² + `gain` × (level - `background`).
struct NoiseModel {
  double background = 0;
  double noise = 0;
  double gain = 0;
};

/// From the scatter between nearby pixels at each level of a grey frame.
NoiseModel noiseModelOf(Worker& worker, const Frame& frame);

}  // namespace cellreel
