#include "core/methods/learning/network.hpp"

#include <array>

namespace cellreel {
namespace {

constexpr int levelsDown = 4;
constexpr int levelsInAll = 2 * levelsDown - 1;
constexpr int headLayer = 2 * levelsInAll;

}  // namespace

const std::vector<op::ConvolutionLayer>& networkLayers() {
  static const std::vector<op::ConvolutionLayer> layers = [] {
    constexpr std::array channels{16, 32, 32, 64, 64, 128, 128, 256, 128, 128, 64, 64, 32, 32, 32, 16};
    std::vector<op::ConvolutionLayer> all;
    for (int layer = 0; layer <= headLayer; ++layer)
      all.push_back({channels.at(layer), channels.at(layer + 1), all.empty() ? 0 : all.back().end()});
    return all;
  }();
  return layers;
}

Size weightsSize() {
  constexpr int width = 1024;
  return {width, divideUp(networkLayers().back().end(), width)};
}

op::Tensor runNetwork(Worker& worker, const Frame& weights, op::Tensor input, NetworkTrace* trace) {
  const auto through = [&](int layer, op::Tensor values) {
    using Mode = op::Convolve::Mode;
    if (trace != nullptr) trace->inputs.push_back(values);
    return op::Convolve{std::move(values), weights, networkLayers()[layer],
                        layer == headLayer ? Mode::Plain : Mode::Rectified, trace == nullptr};
  };
  const auto traced = [&](op::Tensor output) {
    if (trace != nullptr) trace->outputs.push_back(output);
    return output;
  };

  op::Tensor values = std::move(input);
  std::vector<op::Tensor> skips;
  for (int level = 0; level < levelsInAll; ++level) {
    if (level >= levelsDown) {
      op::Tensor fine = std::move(skips.back());
      skips.pop_back();
      // The way back needs the sum itself.
      if (trace != nullptr)
        values = traced(worker.run(through(2 * level, worker.run(op::AddEnlarged{values, fine}))));
      else
        values = worker.run(op::AddAndConvolve{values, through(2 * level, std::move(fine))});
    } else {
      values = traced(worker.run(through(2 * level, values)));
    }
    if (level + 1 < levelsDown) {
      const op::FineAndPooled both = worker.run(op::ConvolveAndPool{through(2 * level + 1, values)});
      skips.push_back(traced(both.fine));
      values = both.pooled;
    } else {
      values = traced(worker.run(through(2 * level + 1, values)));
    }
  }
  return traced(worker.run(through(headLayer, values)));
}

Frame backpropagate(Worker& worker, const Frame& weights, const NetworkTrace& trace, op::Tensor gradient) {
  Frame gradients = worker.allocate(weights.size(), PixelType::F32);
  worker.clear(gradients);
  const auto goBack = [&](int layer) {
    if (layer != headLayer) worker.run(op::PassWhereActive{gradient, trace.outputs[layer]});
    worker.run(op::FindWeightGradients{trace.inputs[layer], gradient, networkLayers()[layer], gradients});
    if (layer > 0)
      gradient = worker.run(op::Convolve{gradient, weights, networkLayers()[layer], op::Convolve::Mode::Backward});
  };

  goBack(headLayer);
  std::vector<op::Tensor> skips;
  for (int level = levelsInAll - 1; level >= 0; --level) {
    goBack(2 * level + 1);
    goBack(2 * level);
    if (level >= levelsDown) {
      skips.push_back(gradient);
      gradient = worker.run(op::SumBlocks{gradient});
    } else if (level > 0) {
      gradient = worker.run(op::AddPoolGradient{gradient, trace.outputs[2 * level - 1], skips.back()});
      skips.pop_back();
    }
  }
  return gradients;
}

}  // namespace cellreel
