#pragma once

#include <vector>

#include "core/compute/ops/tensor_ops.hpp"

// A U-Net of four levels with two layers each, on blocks of 2 × 2 pixels. `training/network.py` has the same layers.
namespace cellreel {

/// The sides of its input, in pixels, are multiples of this.
constexpr int networkGrain = 16;

inline Size paddedForNetwork(Size size) {
  return {divideUp(size.width, networkGrain) * networkGrain, divideUp(size.height, networkGrain) * networkGrain};
}

/// In the order in which they run.
const std::vector<op::ConvolutionLayer>& networkLayers();
/// Of a frame of floats that holds all weights.
Size weightsSize();

/// Each layer's input and output, which the way back needs.
struct NetworkTrace {
  std::vector<op::Tensor> inputs;
  std::vector<op::Tensor> outputs;
};

op::Tensor runNetwork(Worker& worker, const Frame& weights, op::Tensor input, NetworkTrace* trace = nullptr);
/// From the gradient of the outputs to those of the weights.
Frame backpropagate(Worker& worker, const Frame& weights, const NetworkTrace& trace, op::Tensor gradient);

}  // namespace cellreel
