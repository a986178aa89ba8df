#pragma once

#include <cmath>

#include "core/compute/worker.hpp"
#include "core/ops/filter_ops.hpp"

namespace cellreel::stages {

/// The kernel reaches round(4 sigma) pixels.
inline Frame gaussianBlur(Worker& worker, const Frame& input, double sigma) {
  std::vector<float> weights(std::lround(4 * sigma));
  const auto bell = [&](std::size_t index) {
    return std::exp(-std::pow(static_cast<double>(index + 1) / sigma, 2) / 2);
  };
  double total = 1;
  for (std::size_t index = 0; index < weights.size(); ++index) total += 2 * bell(index);
  for (std::size_t index = 0; index < weights.size(); ++index) weights[index] = static_cast<float>(bell(index) / total);
  return worker.run(op::Separable{input, weights});
}

inline Frame boxBlur(Worker& worker, const Frame& input, int radius) {
  return worker.run(op::Separable{input, std::vector<float>(radius, 1.F / static_cast<float>(2 * radius + 1))});
}

}  // namespace cellreel::stages
