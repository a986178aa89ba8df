#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/compute/cpu/winograd-inl.hpp"

// 3 × 3 convolutions by Winograd's method. A few tiles at a time are transformed, multiplied with the filters and
// transformed back, while they are in the core's own cache.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

constexpr int pointsFor(int tileSide) {
  return (tileSide + 2) * (tileSide + 2);
}

int tileCountOf(const op::Tensor& tensor, int tileSide) {
  return tensor.count * divideUp(tensor.size.width, tileSide) * divideUp(tensor.size.height, tileSide);
}

/// One matrix for each point.
class Matrices {
 public:
  // The spare floats keep the matrices off each other's cache lines.
  Matrices(CpuWorker& worker, int tileSide, int rows, int columns)
      : frame_(worker.allocate({rows * columns + 16, pointsFor(tileSide)}, PixelType::F32)),
        values_(frame_.view<float>()),
        columns_(columns),
        side_(tileSide + 2) {}

  Grid at(int point) const { return {values_.row(point), columns_, 1}; }
  /// The same place in each of them.
  Grid through(int row, int column = 0) const {
    return {values_.data + row * columns_ + column, side_ * values_.size.width, values_.size.width};
  }

 private:
  Frame frame_;
  View<float> values_;
  std::ptrdiff_t columns_;
  std::ptrdiff_t side_;
};

/// A tensor's square tiles, in raster order through all its images.
class Tiles {
 public:
  Tiles(const op::Tensor& tensor, int side, int margin)
      : values_(tensor.values.view<float>()),
        size_(tensor.size),
        grid_{divideUp(size_.width, side), divideUp(size_.height, side)},
        pitch_(side),
        margin_(margin),
        side_(side + 2 * margin),
        channels_(tensor.channels),
        spare_(static_cast<std::size_t>(side_) * side_ * channels_) {}

  /// Zeros lie beyond the image.
  Grid read(int tile) {
    const Place place = placeOf(tile);
    if (isWhole(place)) return pixelsAt(place);
    std::ranges::fill(spare_, 0);
    forEachWithin(place, [&](float* pixel, float* spare) { std::copy_n(pixel, channels_, spare); });
    return spare();
  }

  void write(int tile, const auto& fill) {
    const Place place = placeOf(tile);
    fill(isWhole(place) ? pixelsAt(place) : spare());
    if (!isWhole(place))
      forEachWithin(place, [&](float* pixel, float* spare) { std::copy_n(spare, channels_, pixel); });
  }

  /// The pixels of `count` tiles, as far as they lie in one row of tiles.
  Ahead ahead(int tile, int count, int turns) const {
    const Place at = placeOf(tile);
    const int left = greater(0, at.left);
    const int top = at.firstRow + greater(0, at.top);
    if (top >= values_.size.height) return {};
    return {{&values_(left * channels_, top), values_.size.width, 1},
            lesser(side_, values_.size.height - top),
            lesser(count * pitch_ + margin_, size_.width - left) * channels_,
            turns};
  }

 private:
  struct Place {
    int left;
    int top;
    int firstRow;
  };

  Place placeOf(int tile) const {
    const int row = tile / grid_.width;

    return {tile % grid_.width * pitch_ - margin_, row % grid_.height * pitch_ - margin_,
            row / grid_.height * size_.height};
  }
  bool isWhole(Place at) const {
    return size_.contains(at.left, at.top) && size_.contains(at.left + side_ - 1, at.top + side_ - 1);
  }
  Grid pixelsAt(Place at) const {
    return {&values_(at.left * channels_, at.firstRow + at.top), values_.size.width, channels_};
  }
  Grid spare() { return {spare_.data(), std::ptrdiff_t{side_} * channels_, channels_}; }
  void forEachWithin(Place at, const auto& body) {
    for (int y = 0; y < side_; ++y)
      for (int x = 0; x < side_; ++x)
        if (size_.contains(at.left + x, at.top + y))
          body(&values_((at.left + x) * channels_, at.firstRow + at.top + y), spare().at(y, x));
  }

  View<float> values_;
  Size size_;
  Size grid_;
  int pitch_;
  int margin_;
  int side_;
  int channels_;
  std::vector<float> spare_;
};

/// For one input, from one output on.
Grid tapsOf(float* weights, op::ConvolutionLayer layer, int input, int output = 0) {
  const std::ptrdiff_t tap = std::ptrdiff_t{layer.inputs} * layer.outputs;
  return {weights + layer.first + std::ptrdiff_t{input} * layer.outputs + output, 3 * tap, tap};
}

/// Each strip of outputs lies below the one before, so that the product reads them in one stream.
template <int TileSide>
Matrices transformedFilters(CpuWorker& worker, float* weights, op::ConvolutionLayer layer) {
  const int strip = stripWidthFor(layer.outputs);
  Matrices filters(worker, TileSide, layer.inputs * layer.outputs / strip, strip);
  parallelFor(layer.outputs / strip, [&](int index) {
    for (int input = 0; input < layer.inputs; ++input)
      transform<FromFilter<TileSide>>(tapsOf(weights, layer, input, index * strip),
                                      filters.through(index * layer.inputs + input), strip);
  });
  return filters;
}

/// The way back is a convolution too, with the taps reversed, and inputs and outputs swapped.
template <int TileSide>
Matrices filtersFor(CpuWorker& worker, const op::Convolve& op) {
  const op::ConvolutionLayer layer = op.layer;
  if (op.mode != op::Convolve::Mode::Backward)
    return transformedFilters<TileSide>(worker, op.weights.data<float>(), layer);
  const Frame turned = worker.allocate({layer.inputs * layer.outputs, 9}, PixelType::F32);
  parallelFor(9, [&](int tap) {
    const float* from = tapsOf(op.weights.data<float>(), layer, 0).at(0, 8 - tap);
    float* to = turned.view<float>().row(tap);
    for (int first = 0; first < layer.inputs; first += 16)
      for (int output = 0; output < layer.outputs; ++output)
        for (int input = first; input < first + 16; ++input)
          to[output * layer.inputs + input] = from[input * layer.outputs + output];
  });
  return transformedFilters<TileSide>(worker, turned.data<float>(), {layer.outputs, layer.inputs});
}

template <int TileSide>
op::Tensor convolveInTiles(CpuWorker& worker, const op::Convolve& op) {
  constexpr int points = pointsFor(TileSide);
  const Matrices filters = filtersFor<TileSide>(worker, op);
  const int depth = op.input.channels;
  const int columns = op.resultChannels();
  const int strip = stripWidthFor(columns);
  op::Tensor result = op::allocateTensor(worker, op.input.count, op.input.size, columns);
  const std::vector<float> noBiases(columns);
  const AddBias finish{
      op.mode == op::Convolve::Mode::Backward ? noBiases.data() : op.weights.data<float>() + op.layer.firstBias(),
      op.mode == op::Convolve::Mode::Rectified ? 0 : -HUGE_VALF};

  // Large filters do not stay in the cache, so more tiles share each reading of them.
  const int batch = rowsAtOnce * (depth * columns > 64 * 64 ? 4 : 2);
  const int tiles = tileCountOf(result, TileSide);
  const int share = batch * clamped(tiles / batch / (8 * worker.threads()), 1, 16);
  parallelFor(divideUp(tiles, share), [&](int task) {
    throwIfStopped(worker.stopToken());
    Tiles in(op.input, TileSide, 1);
    Tiles out(result, TileSide, 0);
    const Matrices inputs(worker, TileSide, batch, depth);
    const Matrices outputs(worker, TileSide, batch, columns);
    for (int first = task * share; first < lesser(tiles, (task + 1) * share); first += batch) {
      const int count = lesser(batch, tiles - first);
      for (int tile = 0; tile < count; ++tile)
        transform<FromPixels<TileSide>>(in.read(first + tile), inputs.through(tile), depth);
      const int turns = points / 2 * (columns / strip) * (batch / rowsAtOnce);
      std::array ahead{out.ahead(first, batch, turns), in.ahead(first + batch, batch, turns)};
      for (int point = 0; point < points; ++point)
        multiply({inputs.at(point), filters.at(point), std::ptrdiff_t{depth} * strip, outputs.at(point), count, columns,
                  depth},
                 ahead[2 * point / points]);
      for (int tile = 0; tile < count; ++tile)
        out.write(first + tile,
                  [&](Grid pixels) { transform<ToPixels<TileSide>>(outputs.through(tile), pixels, columns, finish); });
    }
  });
  return result;
}

/// Larger tiles save arithmetic, but reach farther beyond a small image, and make the filters larger.
op::Tensor convolve(CpuWorker& worker, const op::Convolve& op) {
  constexpr int filtersAsTiles = 60;
  const auto costOf = [&](int side) {
    return std::ptrdiff_t{pointsFor(side)} * (tileCountOf(op.input, side) + filtersAsTiles);
  };
  return costOf(6) < costOf(4) ? convolveInTiles<6>(worker, op) : convolveInTiles<4>(worker, op);
}

Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op) {
  const op::ConvolutionLayer layer = op.layer;
  const int tiles = tileCountOf(op.input, 4);
  const Matrices inputs(worker, 4, tiles, layer.inputs);
  const Matrices outputs(worker, 4, tiles, layer.outputs);
  constexpr int share = 32;
  parallelFor(divideUp(tiles, share), [&](int task) {
    Tiles in(op.input, 4, 1);
    Tiles out(op.outputGradient, 4, 0);
    for (int tile = task * share; tile < lesser(tiles, (task + 1) * share); ++tile) {
      transform<FromPixels<4>>(in.read(tile), inputs.through(tile), layer.inputs);
      transform<FromPixelGradients>(out.read(tile), outputs.through(tile), layer.outputs);
    }
  });

  const Matrices filters(worker, 4, layer.inputs, layer.outputs);
  parallelFor(pointsFor(4), [&](int point) {
    Ahead nothing;
    multiply({inputs.at(point).transposed(), outputs.at(point), stripWidthFor(layer.outputs), filters.at(point),
              layer.inputs, layer.outputs, tiles},
             nothing);
  });
  parallelFor(layer.inputs, [&](int input) {
    transform<ToFilterGradients>(filters.through(input), tapsOf(op.gradients.data<float>(), layer, input),
                                 layer.outputs);
  });

  // The transform leaves each tile's plain sum at this point.
  const Grid sums = outputs.at(7);
  float* biases = op.gradients.data<float>() + layer.firstBias();
  std::fill_n(biases, layer.outputs, 0);
  for (int tile = 0; tile < tiles; ++tile)
    for (int output = 0; output < layer.outputs; ++output) biases[output] += sums.at(tile, 0)[output];
  return op.gradients;
}

}  // namespace
}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {

HWY_EXPORT(convolve);
HWY_EXPORT(findWeightGradients);

op::Tensor convolve(CpuWorker& worker, const op::Convolve& op) {
  return HWY_DYNAMIC_DISPATCH(convolve)(worker, op);
}

Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op) {
  return HWY_DYNAMIC_DISPATCH(findWeightGradients)(worker, op);
}

}  // namespace cellreel::cpu
#endif
