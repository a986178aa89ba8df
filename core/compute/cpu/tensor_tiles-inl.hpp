// Highway includes this once for each instruction set.
#if defined(CELLREEL_TENSOR_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CELLREEL_TENSOR_TILES_INL
#undef CELLREEL_TENSOR_TILES_INL
#else
#define CELLREEL_TENSOR_TILES_INL
#endif

#include <algorithm>

#include "core/compute/cpu/kernels.hpp"
#include "core/compute/cpu/winograd-inl.hpp"

// Between tensors and weights, and the matrices of Winograd's method.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {

constexpr int pointsFor(int tileSide) {
  return (tileSide + 2) * (tileSide + 2);
}

inline int tileCountOf(const op::Tensor& tensor, int tileSide) {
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
  /// The same row in each of them.
  Grid through(int row) const {
    return {values_.data + row * columns_, side_ * values_.size.width, values_.size.width};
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
    forEachPlace(place, [&](const float* pixel, float* spare) HWY_ATTR {
      for (int channel = 0; channel < channels_; channel += lanes)
        hn::StoreU(pixel != nullptr ? hn::LoadU(Lanes(), pixel + channel) : hn::Zero(Lanes()), Lanes(),
                   spare + channel);
    });
    return spare();
  }

  /// The same, plus `coarse` with each pixel doubled.
  Grid readAdding(int tile, View<const float> coarse) {
    const Place at = placeOf(tile);
    for (int y = 0; y < side_; ++y)
      for (int x = 0; x < side_; ++x) {
        float* sum = spare().at(y, x);
        const int row = at.firstRow + at.top + y;
        if (!size_.contains(at.left + x, at.top + y)) {
          std::fill_n(sum, channels_, 0);
          continue;
        }
        const float* fine = &values_((at.left + x) * channels_, row);
        const float* more = &coarse((at.left + x) / 2 * channels_, row / 2);
        for (int channel = 0; channel < channels_; channel += lanes)
          hn::StoreU(hn::LoadU(Lanes(), fine + channel) + hn::LoadU(Lanes(), more + channel), Lanes(), sum + channel);
      }
    return spare();
  }

  /// Writes the greatest of each 2 × 2 pixels of a tile without margins.
  void pool(int tile, View<float> pooled) const {
    const Place at = placeOf(tile);
    for (int y = at.top; y + 1 < lesser(at.top + side_, size_.height); y += 2)
      for (int x = at.left; x + 1 < lesser(at.left + side_, size_.width); x += 2) {
        const Grid block = pixelsAt({x, y, at.firstRow});
        float* greatest = &pooled(x / 2 * channels_, (at.firstRow + y) / 2);
        for (int channel = 0; channel < channels_; channel += lanes) {
          const auto ofColumn = [&](int column) HWY_ATTR {
            return hn::Max(hn::LoadU(Lanes(), block.at(0, column) + channel),
                           hn::LoadU(Lanes(), block.at(1, column) + channel));
          };
          hn::StoreU(hn::Max(ofColumn(0), ofColumn(1)), Lanes(), greatest + channel);
        }
      }
  }

  /// Transforms `count` channels back from the points, to the tensor's channels from `first` on.
  template <int Side>
  void write(int tile, Grid points, int first, int count, AddBias finish) {
    const Place place = placeOf(tile);
    Grid pixels = isWhole(place) ? pixelsAt(place) : spare();
    pixels.first += first;
    transform<ToPixels<Side>>(points, pixels, count, finish);
    if (!isWhole(place))
      forEachPlace(place, [&](float* pixel, float* spare) {
        if (pixel != nullptr) std::copy_n(spare + first, count, pixel + first);
      });
  }

  /// The pixels of `count` tiles. Where those run on into the next row of tiles, it takes whole rows of pixels.
  Ahead ahead(int tile, int count, int turns) const {
    const Place at = placeOf(tile);
    const bool wraps = count >= grid_.width;
    const int left = wraps ? 0 : greater(0, at.left);
    const int top = at.firstRow + greater(0, at.top);
    if (top >= values_.size.height) return {};
    const int rows = wraps ? side_ + (divideUp(count, grid_.width) - 1) * pitch_ : side_;
    return {{&values_(left * channels_, top), values_.size.width, 1},
            lesser(rows, values_.size.height - top),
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
  /// The pixel is null beyond the image.
  void forEachPlace(Place at, const auto& body) {
    for (int y = 0; y < side_; ++y)
      for (int x = 0; x < side_; ++x)
        body(size_.contains(at.left + x, at.top + y) ? &values_((at.left + x) * channels_, at.firstRow + at.top + y)
                                                     : nullptr,
             spare().at(y, x));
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

/// A row for each tile.
template <class R>
Matrices transformedTiles(CpuWorker& worker, const op::Tensor& tensor, int side) {
  const int count = tileCountOf(tensor, side);
  const int share = clamped(count / 4 / worker.threads(), 1, 64);
  Matrices matrices(worker, side, count, tensor.channels);
  parallelFor(divideUp(count, share), [&](int task) {
    Tiles tiles(tensor, side, (R::inputs - side) / 2);
    for (int tile = task * share; tile < lesser(count, (task + 1) * share); ++tile)
      transform<R>(tiles.read(tile), matrices.through(tile), tensor.channels);
  });
  return matrices;
}

/// For one input, from one output on.
inline Grid tapsOf(float* weights, op::ConvolutionLayer layer, int input, int output = 0) {
  const std::ptrdiff_t tap = std::ptrdiff_t{layer.inputs} * layer.outputs;
  return {weights + layer.first + std::ptrdiff_t{input} * layer.outputs + output, 3 * tap, tap};
}

/// Then the transforms of all tiles are about as small as those of the filters, and are best made first.
inline bool areFew(int tiles, int outputs) {
  return tiles <= 2 * outputs;
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
