#pragma once

#include "core/compute/worker.hpp"
#include "core/jobs/session/project.hpp"

namespace cellreel {

/// A histogram coarse enough to draw.
struct Distribution {
  Contrast span;
  std::vector<double> counts;
  /// Clips a thousandth of the pixels at each end.
  Contrast automatic;
};

std::shared_ptr<const Distribution> distributionOf(Worker& worker, const Frame& frame);
/// Of the finite ones among any values. Its automatic range clips that share at each end.
std::shared_ptr<const Distribution> distributionOf(std::vector<double> values, double clippedShare = 0.02);

}  // namespace cellreel
