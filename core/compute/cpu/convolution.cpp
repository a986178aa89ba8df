#include <dnnl.h>

#include <algorithm>
#include <array>

#include "core/compute/cpu/kernels.hpp"

// Of the OpenMP library that oneDNN uses. Clang has no header for it.
extern "C" void omp_set_num_threads(int threads);

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu/convolution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// 3 × 3 convolutions by Winograd's method (Lavin and Gray, 2016). Tiles of 4 × 4 pixels and the filters are each
// transformed to 6 × 6 points, at which oneDNN multiplies them as matrices. That takes a quarter of the arithmetic of
// its direct convolution.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Lanes>;

constexpr int points = 36;

template <std::size_t Rows, std::size_t Columns>
using Matrix = std::array<std::array<float, Columns>, Rows>;

constexpr Matrix<6, 6> fromPixels{{{4, 0, -5, 0, 1, 0},
                                   {0, -4, -4, 1, 1, 0},
                                   {0, 4, -4, -1, 1, 0},
                                   {0, -2, -1, 2, 1, 0},
                                   {0, 2, -1, -2, 1, 0},
                                   {0, 4, 0, -5, 0, 1}}};
constexpr Matrix<6, 3> fromFilter{{{1.F / 4, 0, 0},
                                   {-1.F / 6, -1.F / 6, -1.F / 6},
                                   {-1.F / 6, 1.F / 6, -1.F / 6},
                                   {1.F / 24, 1.F / 12, 1.F / 6},
                                   {1.F / 24, -1.F / 12, 1.F / 6},
                                   {0, 0, 1}}};
constexpr Matrix<4, 6> toPixels{{{1, 1, 1, 1, 1, 0}, {0, 1, -1, 2, -2, 0}, {0, 1, 1, 4, 4, 0}, {0, 1, -1, 8, -8, 1}}};

template <std::size_t Rows, std::size_t Columns>
constexpr Matrix<Columns, Rows> transposed(const Matrix<Rows, Columns>& matrix) {
  Matrix<Columns, Rows> result{};
  for (std::size_t row = 0; row < Rows; ++row)
    for (std::size_t column = 0; column < Columns; ++column) result[column][row] = matrix[row][column];
  return result;
}
constexpr auto fromPixelGradients = transposed(toPixels);
constexpr auto toFilterGradients = transposed(fromFilter);

/// Unrolled, it leaves out the zeros.
template <std::size_t Count>
HWY_INLINE Vector weighted(const std::array<float, Count>& factors, const Vector (&values)[Count]) {
  Vector sum = hn::Zero(Lanes());
  CELLREEL_UNROLL
  for (std::size_t index = 0; index < Count; ++index)
    if (factors[index] != 0) sum = hn::MulAdd(hn::Set(Lanes(), factors[index]), values[index], sum);
  return sum;
}

/// M × square × Mᵀ for each channel. `from` and `to` give the first channel at each place of the squares.
template <const auto& M>
void transform(const float* const* from, float* const* to, int channels, const float* biases = nullptr,
               float lowest = -HUGE_VALF) {
  constexpr std::size_t rows = M.size();
  constexpr std::size_t columns = M[0].size();
  for (int channel = 0; channel < channels; channel += static_cast<int>(hn::Lanes(Lanes()))) {
    Vector half[rows][columns];
    CELLREEL_UNROLL
    for (std::size_t x = 0; x < columns; ++x) {
      Vector column[columns];
      CELLREEL_UNROLL
      for (std::size_t y = 0; y < columns; ++y) column[y] = hn::LoadU(Lanes(), from[y * columns + x] + channel);
      CELLREEL_UNROLL
      for (std::size_t y = 0; y < rows; ++y) half[y][x] = weighted(M[y], column);
    }
    for (std::size_t y = 0; y < rows; ++y) {
      CELLREEL_UNROLL
      for (std::size_t x = 0; x < rows; ++x) {
        Vector value = weighted(M[x], half[y]);
        if (biases != nullptr)
          value = hn::Max(hn::Add(value, hn::LoadU(Lanes(), biases + channel)), hn::Set(Lanes(), lowest));
        hn::StoreU(value, Lanes(), to[y * rows + x] + channel);
      }
    }
  }
}

/// One matrix for each point.
class Matrices {
 public:
  // The spare floats keep the matrices off each other's cache lines.
  Matrices(CpuWorker& worker, int rows, int columns)
      : frame_(worker.allocate({rows * columns + 16, points}, PixelType::F32)), columns_(columns) {}

  float* at(int point) const { return frame_.view<float>().row(point); }
  std::array<float*, points> row(int index) const {
    std::array<float*, points> places{};
    for (int point = 0; point < points; ++point) places[point] = at(point) + index * columns_;
    return places;
  }

 private:
  Frame frame_;
  int columns_;
};

/// A tensor's tiles of 4 × 4 pixels, in raster order through all its images.
class Tiles {
 public:
  explicit Tiles(const op::Tensor& tensor)
      : tensor_(tensor),
        grid_{divideUp(tensor.size.width, 4), divideUp(tensor.size.height, 4)},
        outside_(tensor.channels) {}

  int count() const { return tensor_.count * grid_.width * grid_.height; }

  /// With a margin if `Side` is 6. Pixels beyond the image lie in a spare one, which starts as zeros.
  template <int Side>
  std::array<float*, Side * Side> pixelsOf(int tile) {
    const int left = tile % grid_.width * 4 - (Side - 4) / 2;
    const int top = tile / grid_.width % grid_.height * 4 - (Side - 4) / 2;
    const int firstRow = tile / grid_.width / grid_.height * tensor_.size.height;
    std::array<float*, Side * Side> places{};
    for (int y = 0; y < Side; ++y)
      for (int x = 0; x < Side; ++x)
        places[y * Side + x] = tensor_.size.contains(left + x, top + y)
                                   ? &tensor_.values.view<float>()((left + x) * tensor_.channels, firstRow + top + y)
                                   : outside_.data();
    return places;
  }

 private:
  const op::Tensor& tensor_;
  Size grid_;
  std::vector<float> outside_;
};

/// The first output of each tap for one input.
std::array<float*, 9> tapsOf(const Frame& weights, op::ConvolutionLayer layer, int input) {
  std::array<float*, 9> places{};
  for (int tap = 0; tap < 9; ++tap)
    places[tap] = weights.data<float>() + layer.first + (tap * layer.inputs + input) * layer.outputs;
  return places;
}

/// `product` has `rows` × `columns`. A 'T' says that a factor is stored transposed.
void multiply(char formOfA, const float* a, char formOfB, const float* b, int rows, int columns, int depth,
              float* product) {
  // The caller's parallel loop shares out the work, and keeps to the lane's threads and priority.
  omp_set_num_threads(1);
  if (dnnl_sgemm(formOfA, formOfB, rows, columns, depth, 1, a, formOfA == 'T' ? rows : depth, b,
                 formOfB == 'T' ? depth : columns, 0, product, columns) != dnnl_success)
    throw MemoryError("There is not enough memory to multiply the network's matrices.");
}

constexpr int tilesAtOnce = 96;

op::Tensor convolve(CpuWorker& worker, const op::Convolve& op) {
  const bool backward = op.mode == op::Convolve::Mode::Backward;
  const Matrices filters(worker, op.layer.inputs, op.layer.outputs);
  parallelFor(op.layer.inputs, [&](int input) {
    auto taps = tapsOf(op.weights, op.layer, input);
    if (backward) std::ranges::reverse(taps);
    transform<fromFilter>(taps.data(), filters.row(input).data(), op.layer.outputs);
  });

  op::Tensor result = op::allocateTensor(worker, op.input.count, op.input.size, op.resultChannels());
  const float* biases = backward ? nullptr : op.weights.data<float>() + op.layer.firstBias();
  const float lowest = op.mode == op::Convolve::Mode::Rectified ? 0 : -HUGE_VALF;
  parallelFor(divideUp(Tiles(result).count(), tilesAtOnce), [&](int batch) {
    throwIfStopped(worker.stopToken());
    Tiles in(op.input);
    Tiles out(result);
    const int first = batch * tilesAtOnce;
    const int count = lesser(tilesAtOnce, in.count() - first);
    const Matrices inputs(worker, tilesAtOnce, op.input.channels);
    const Matrices outputs(worker, tilesAtOnce, result.channels);
    for (int tile = 0; tile < count; ++tile)
      transform<fromPixels>(in.pixelsOf<6>(first + tile).data(), inputs.row(tile).data(), op.input.channels);
    for (int point = 0; point < points; ++point)
      multiply('N', inputs.at(point), backward ? 'T' : 'N', filters.at(point), count, result.channels,
               op.input.channels, outputs.at(point));
    for (int tile = 0; tile < count; ++tile)
      transform<toPixels>(outputs.row(tile).data(), out.pixelsOf<4>(first + tile).data(), result.channels, biases,
                          lowest);
  });
  return result;
}

Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op) {
  const op::ConvolutionLayer layer = op.layer;
  const int tiles = Tiles(op.input).count();
  const Matrices inputs(worker, tiles, layer.inputs);
  const Matrices outputs(worker, tiles, layer.outputs);
  parallelFor(divideUp(tiles, tilesAtOnce), [&](int batch) {
    Tiles in(op.input);
    Tiles out(op.outputGradient);
    for (int tile = batch * tilesAtOnce; tile < lesser(tiles, (batch + 1) * tilesAtOnce); ++tile) {
      transform<fromPixels>(in.pixelsOf<6>(tile).data(), inputs.row(tile).data(), layer.inputs);
      transform<fromPixelGradients>(out.pixelsOf<4>(tile).data(), outputs.row(tile).data(), layer.outputs);
    }
  });

  const Matrices filters(worker, layer.inputs, layer.outputs);
  parallelFor(points, [&](int point) {
    multiply('T', inputs.at(point), 'N', outputs.at(point), layer.inputs, layer.outputs, tiles, filters.at(point));
  });
  parallelFor(layer.inputs, [&](int input) {
    transform<toFilterGradients>(filters.row(input).data(), tapsOf(op.gradients, layer, input).data(), layer.outputs);
  });

  // The transform leaves each tile's plain sum at this point.
  constexpr int pointOfSums = 7;
  float* biases = op.gradients.data<float>() + layer.firstBias();
  std::fill_n(biases, layer.outputs, 0);
  for (int tile = 0; tile < tiles; ++tile)
    for (int output = 0; output < layer.outputs; ++output)
      biases[output] += outputs.at(pointOfSums)[tile * layer.outputs + output];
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
