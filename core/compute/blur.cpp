#include "core/compute/blur.hpp"

#include <cmath>

#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"

namespace cellreel {

std::vector<float> gaussianWeights(double sigma) {
  std::vector<float> weights(std::lround(4 * sigma));
  const auto bell = [&](std::size_t index) {
    return std::exp(-std::pow(static_cast<double>(index + 1) / sigma, 2) / 2);
  };
  double total = 1;
  for (std::size_t index = 0; index < weights.size(); ++index) total += 2 * bell(index);
  for (std::size_t index = 0; index < weights.size(); ++index) weights[index] = static_cast<float>(bell(index) / total);
  return weights;
}

Frame gaussianBlur(Worker& worker, const Frame& input, double sigma) {
  return worker.run(
      op::Separable{input, gaussianWeights(sigma), gaussianWeights(input.isVolume() ? sigma / input.size().zStep : 0)});
}

Frame boxBlur(Worker& worker, const Frame& input, int radius) {
  const auto even = [](int reach) { return std::vector<float>(reach, 1.F / static_cast<float>(2 * reach + 1)); };
  return worker.run(op::Separable{input, even(radius), even(input.size().slicesWithin(radius))});
}

Frame enlarged(Worker& worker, const Frame& shrunk, int factor, Size size) {
  const float scale = 1 / static_cast<float>(factor);
  const float shift = (scale - 1) / 2;
  return worker.run(op::Warp{shrunk, {scale, 0, shift, 0, scale, shift}, size});
}

Frame wideBlur(Worker& worker, const Frame& input, double sigma) {
  constexpr int largestFactor = 16;  // each block is one thread's work
  const int factor = lesser(static_cast<int>(sigma / 3), largestFactor);
  if (factor < 2 || input.isVolume()) return gaussianBlur(worker, input, sigma);
  return enlarged(worker, gaussianBlur(worker, worker.run(op::Shrink{input, factor}), sigma / factor), factor,
                  input.size());
}

}  // namespace cellreel
