#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"
#include "core/compute/cpu/matrix_units.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/compute/cpu/tensor_tiles-inl.hpp"

// 3 × 3 convolutions by Winograd's method. A few tiles at a time are transformed, multiplied with the filters and
// transformed back, while they are in the core's own cache.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

/// A layer as the way forward or back needs it.
class Filters {
 public:
  Filters(CpuWorker& worker, const op::Convolve& op)
      : weights_(op.weights), layer_(op.layer), lowest_(op.mode == op::Convolve::Mode::Rectified ? 0 : -HUGE_VALF) {
    if (op.mode == op::Convolve::Mode::Backward) turnRound(worker);
  }

  int strip() const { return stripWidthFor(layer_.outputs); }
  int strips() const { return layer_.outputs / strip(); }
  AddBias finishFrom(int output) const { return {weights_.data<float>() + layer_.firstBias() + output, lowest_}; }

  /// The outputs of one strip, in a row for each input.
  template <int TileSide>
  void transformStrip(int index, const Matrices& to, int firstRow) const {
    const auto tapsAt = [&](int input) {
      return tapsOf(weights_.data<float>(), layer_, lesser(input, layer_.inputs - 1), index * strip());
    };
    for (int input = 0; input < layer_.inputs; ++input) {
      for (int tap = 0; tap < 9; ++tap) hwy::Prefetch(tapsAt(input + 3).at(0, tap));
      transform<FromFilter<TileSide>>(tapsAt(input), to.through(firstRow + input), strip());
    }
  }

 private:
  /// The way back is a convolution too: the taps are reversed, inputs and outputs swapped, and there are no biases.
  void turnRound(CpuWorker& worker) {
    const op::ConvolutionLayer layer = std::exchange(layer_, {layer_.outputs, layer_.inputs});
    const Frame forward = std::exchange(weights_, worker.allocate({layer_.end(), 1}, PixelType::F32));
    parallelFor(9, [&](int tap) {
      const float* from = tapsOf(forward.data<float>(), layer, 0).at(0, 8 - tap);
      float* to = tapsOf(weights_.data<float>(), layer_, 0).at(0, tap);
      for (int first = 0; first < layer.inputs; first += 8)
        for (int output = 0; output < layer.outputs; ++output)
          for (int input = first; input < first + 8; ++input)
            to[output * layer.inputs + input] = from[input * layer.outputs + output];
    });
    std::fill_n(weights_.data<float>() + layer_.firstBias(), layer_.outputs, 0);
  }

  Frame weights_;
  op::ConvolutionLayer layer_;
  float lowest_;
};

/// Either may be empty. See `op::AddAndConvolve` and `op::ConvolveAndPool`.
struct HalfSized {
  Frame added{};
  Frame pooled{};
};

/// For many tiles: the filters are transformed once, and the tiles pass by them.
template <int TileSide>
void convolveByTiles(CpuWorker& worker, const op::Tensor& input, const Filters& filters, const op::Tensor& result,
                     const HalfSized& half) {
  constexpr int points = pointsFor(TileSide);
  const int depth = input.channels;
  const int columns = result.channels;
  // Each strip lies below the one before, so that the product reads them in one stream.
  const Matrices weights(worker, TileSide, filters.strips() * depth, filters.strip());
  parallelFor(filters.strips(), [&](int strip) { filters.transformStrip<TileSide>(strip, weights, strip * depth); });

  // Large filters do not stay in the cache, so more tiles share each reading of them.
  const int batch = rowsAtOnce * (depth * columns > 64 * 64 ? 4 : 2);
  const int tiles = tileCountOf(result, TileSide);
  const int share = batch * clamped(tiles / batch / (8 * worker.threads()), 1, 16);
  parallelFor(divideUp(tiles, share), [&](int task) {
    throwIfStopped(worker.stopToken());
    Tiles in(input, TileSide, 1);
    Tiles out(result, TileSide, 0);
    const Matrices inputs(worker, TileSide, batch, depth);
    const Matrices outputs(worker, TileSide, batch, columns);
    for (int first = task * share; first < lesser(tiles, (task + 1) * share); first += batch) {
      const int count = lesser(batch, tiles - first);
      for (int tile = 0; tile < count; ++tile)
        transform<FromPixels<TileSide>>(
            half.added ? in.readAdding(first + tile, half.added.view<const float>()) : in.read(first + tile),
            inputs.through(tile), depth);
      const int turns = points / 2 * filters.strips() * (batch / rowsAtOnce);
      std::array ahead{out.ahead(first, batch, turns), in.ahead(first + batch, batch, turns)};
      for (int point = 0; point < points; ++point)
        multiply({inputs.at(point), weights.at(point), std::ptrdiff_t{depth} * filters.strip(), outputs.at(point),
                  count, columns, depth},
                 ahead[2 * point / points]);
      for (int tile = 0; tile < count; ++tile) {
        out.write<TileSide>(first + tile, outputs.through(tile), 0, columns, filters.finishFrom(0));
        if (half.pooled) out.pool(first + tile, half.pooled.view<float>());
      }
    }
  });
}

/// For few tiles: those are transformed once, and the filters pass by them.
template <int TileSide>
void convolveByStrips(CpuWorker& worker, const op::Tensor& input, const Filters& filters, const op::Tensor& result) {
  const Matrices inputs = transformedTiles<FromPixels<TileSide>>(worker, input, TileSide);
  const int tiles = tileCountOf(result, TileSide);
  const int width = filters.strip();
  parallelFor(filters.strips(), [&](int strip) {
    const Matrices weights(worker, TileSide, input.channels, width);
    const Matrices outputs(worker, TileSide, tiles, width);
    filters.transformStrip<TileSide>(strip, weights, 0);
    Ahead nothing;
    for (int point = 0; point < pointsFor(TileSide); ++point)
      multiply({inputs.at(point), weights.at(point), 0, outputs.at(point), tiles, width, input.channels}, nothing);
    Tiles out(result, TileSide, 0);
    for (int tile = 0; tile < tiles; ++tile)
      out.write<TileSide>(tile, outputs.through(tile), strip * width, width, filters.finishFrom(strip * width));
  });
}

op::Tensor convolveWith(CpuWorker& worker, const op::Convolve& op, const Frame& added, const Frame& pooled) {
  // Larger tiles save arithmetic, but reach farther beyond a small image, and make the filters larger.
  const auto costOf = [&](int side) {
    constexpr int filtersAsTiles = 30;
    return std::ptrdiff_t{pointsFor(side)} * (tileCountOf(op.input, side) + filtersAsTiles);
  };
  const int side = costOf(6) < costOf(4) ? 6 : 4;
  const bool fewTiles = areFew(tileCountOf(op.input, side), op.resultChannels());
  op::Tensor result = op::allocateTensor(worker, op.input.count, op.input.size, op.resultChannels());
  if (fewTiles && !added && !pooled)
    (side == 6 ? convolveByStrips<6> : convolveByStrips<4>)(worker, op.input, Filters(worker, op), result);
  else
    (side == 6 ? convolveByTiles<6> : convolveByTiles<4>)(worker, op.input, Filters(worker, op), result,
                                                          {added, pooled});
  return result;
}

}  // namespace
}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cellreel::cpu {

namespace {

HWY_EXPORT(convolveWith);

/// A smaller tensor stays in the cache from one pass to the next.
bool gainsByOnePass(const op::Tensor& tensor) {
  return tensor.values.bytes() >= std::size_t{8} << 20U;
}

}  // namespace

op::Tensor convolve(CpuWorker& worker, const op::Convolve& op) {
  if (op.mayRound && hasMatrixUnits()) return convolveOnMatrixUnits(worker, op, {}, false).fine;
  return HWY_DYNAMIC_DISPATCH(convolveWith)(worker, op, {}, {});
}

op::Tensor addAndConvolve(CpuWorker& worker, const op::AddAndConvolve& op) {
  if (op.convolve.mayRound && hasMatrixUnits())
    return convolveOnMatrixUnits(worker, op.convolve, op.coarse, false).fine;
  if (!gainsByOnePass(op.convolve.input)) return op.run(worker);
  return HWY_DYNAMIC_DISPATCH(convolveWith)(worker, op.convolve, op.coarse.values, {});
}

op::FineAndPooled convolveAndPool(CpuWorker& worker, const op::ConvolveAndPool& op) {
  if (op.convolve.mayRound && hasMatrixUnits()) return convolveOnMatrixUnits(worker, op.convolve, {}, true);
  if (!gainsByOnePass(op.convolve.input)) return op.run(worker);
  const op::Tensor pooled = op.allocatePooled(worker);
  return {HWY_DYNAMIC_DISPATCH(convolveWith)(worker, op.convolve, {}, pooled.values), pooled};
}

}  // namespace cellreel::cpu
#endif
