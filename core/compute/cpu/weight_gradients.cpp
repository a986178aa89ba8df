#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/weight_gradients.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/compute/cpu/tensor_tiles-inl.hpp"

// The gradients of a convolution's weights, by Winograd's method with tiles of 4 × 4 pixels.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

/// The transform leaves each tile's plain sum at one point.
void addToBiases(const Matrices& gradients, int tiles, int outputs, float* biases) {
  const Grid sums = gradients.at(7);
  for (int tile = 0; tile < tiles; ++tile)
    for (int output = 0; output < outputs; ++output) biases[output] += sums.at(tile, 0)[output];
}

/// For few tiles.
void findGradientsByStrips(CpuWorker& worker, const op::FindWeightGradients& op) {
  const op::ConvolutionLayer layer = op.layer;
  const int tiles = tileCountOf(op.input, 4);
  const Matrices inputs = transformedTiles<FromPixels<4>>(worker, op.input, 4);
  const Matrices outputs = transformedTiles<FromPixelGradients>(worker, op.outputGradient, 4);
  const int width = stripWidthFor(layer.outputs);
  parallelFor(layer.outputs / width, [&](int strip) {
    const Matrices filters(worker, 4, layer.inputs, width);
    Ahead nothing;
    for (int point = 0; point < pointsFor(4); ++point)
      multiply({inputs.at(point).transposed(), outputs.at(point).from(0, strip * width), 0, filters.at(point),
                layer.inputs, width, tiles},
               nothing);
    for (int input = 0; input < layer.inputs; ++input)
      transform<ToFilterGradients>(filters.through(input),
                                   tapsOf(op.gradients.data<float>(), layer, input, strip * width), width);
  });
  float* biases = op.gradients.data<float>() + layer.firstBias();
  std::fill_n(biases, layer.outputs, 0);
  addToBiases(outputs, tiles, layer.outputs, biases);
}

/// For many tiles. Their shares do not depend on the number of threads, so that the sums do not.
void findGradientsByTiles(CpuWorker& worker, const op::FindWeightGradients& op) {
  constexpr int batch = 24;
  constexpr int points = pointsFor(4);
  const op::ConvolutionLayer layer{op.layer.inputs, op.layer.outputs};
  const int tiles = tileCountOf(op.input, 4);
  const int share = batch * greater(2, divideUp(tiles, 16 * batch));
  const Frame ofShares = worker.allocate({layer.end(), divideUp(tiles, share)}, PixelType::F32);
  const int strip = stripWidthFor(layer.outputs);
  parallelFor(ofShares.height(), [&](int task) {
    Tiles in(op.input, 4, 1);
    Tiles out(op.outputGradient, 4, 0);
    const Matrices inputs(worker, 4, batch, layer.inputs);
    const Matrices outputs(worker, 4, batch, layer.outputs);
    const Matrices filters(worker, 4, layer.inputs, layer.outputs);
    float* gradients = ofShares.view<float>().row(task);
    std::fill_n(gradients + layer.firstBias(), layer.outputs, 0);
    for (int first = task * share; first < lesser(tiles, (task + 1) * share); first += batch) {
      const int count = lesser(batch, tiles - first);
      for (int tile = 0; tile < count; ++tile) {
        transform<FromPixels<4>>(in.read(first + tile), inputs.through(tile), layer.inputs);
        transform<FromPixelGradients>(out.read(first + tile), outputs.through(tile), layer.outputs);
      }
      const int turns = points / 2 * (layer.outputs / strip) * (layer.inputs / rowsAtOnce);
      std::array ahead{out.ahead(first + batch, batch, turns), in.ahead(first + batch, batch, turns)};
      for (int point = 0; point < points; ++point)
        multiply({inputs.at(point).transposed(), outputs.at(point), strip, filters.at(point), layer.inputs,
                  layer.outputs, count, first > task * share},
                 ahead[2 * point / points]);
      addToBiases(outputs, count, layer.outputs, gradients + layer.firstBias());
    }
    for (int input = 0; input < layer.inputs; ++input)
      transform<ToFilterGradients>(filters.through(input), tapsOf(gradients, layer, input), layer.outputs);
  });

  const auto parts = ofShares.view<const float>();
  float* sums = op.gradients.data<float>() + op.layer.first;
  std::copy_n(parts.row(0), layer.end(), sums);
  for (int part = 1; part < parts.size.height; ++part)
    std::transform(sums, sums + layer.end(), parts.row(part), sums, std::plus());
}

Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op) {
  (areFew(tileCountOf(op.input, 4), op.layer.outputs) ? findGradientsByStrips : findGradientsByTiles)(worker, op);
  return op.gradients;
}

}  // namespace
}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {

HWY_EXPORT(findWeightGradients);

Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op) {
  return HWY_DYNAMIC_DISPATCH(findWeightGradients)(worker, op);
}

}  // namespace cellreel::cpu
#endif
