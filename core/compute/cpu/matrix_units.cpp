#include "core/compute/cpu/matrix_units.hpp"

#include <hwy/base.h>

#if HWY_ARCH_X86_64 && !HWY_COMPILER_MSVC
#include <cpuid.h>
#include <immintrin.h>

#include <array>

#include "core/base/system/machine.hpp"

// 3 × 3 convolutions as plain sums, since bfloat16 is too coarse for Winograd's method. Highway does not know AMX.
// NOLINTBEGIN(portability-simd-intrinsics)
HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512dq,avx512vl,avx512bf16,amx-tile,amx-bf16")
namespace cellreel::cpu::amx {
namespace {

/// A register has 16 rows of 64 bytes: 32 channels of 16 pixels, their weights for 16 outputs, or 16 × 16 sums.
constexpr int rows = 16;
constexpr std::ptrdiff_t rowBytes = 64;
constexpr int group = 32;
constexpr std::ptrdiff_t inRegister = std::ptrdiff_t{rows} * group;

struct alignas(64) RegisterShapes {
  u8 palette = 1;
  u8 reserved[15]{};
  u16 bytes[16]{64, 64, 64, 64, 64, 64, 64, 64};
  u8 rows[16]{16, 16, 16, 16, 16, 16, 16, 16};
};

// GCC's own forms of these two do not say that they use memory, and do not assemble for Windows.
template <int Register>
HWY_INLINE void loadRegister(const void* from, std::ptrdiff_t stride) {
  asm volatile("tileloadd (%0,%1,1), %%tmm%c2" : : "r"(from), "r"(stride), "i"(Register) : "memory");
}

template <int Register>
HWY_INLINE void storeRegister(void* to, std::ptrdiff_t stride) {
  asm volatile("tilestored %%tmm%c2, (%0,%1,1)" : : "r"(to), "r"(stride), "i"(Register) : "memory");
}

HWY_INLINE __m512i widened(__m256i numbers) {
  return _mm512_maskz_cvtepu16_epi32(0xFFFF, numbers);
}

HWY_INLINE __m512 floatsOf(__m256i numbers) {
  return _mm512_castsi512_ps(_mm512_maskz_slli_epi32(0xFFFF, widened(numbers), 16));
}

HWY_INLINE __m256i rounded(__m512 values) {
  return reinterpret_cast<__m256i>(_mm512_cvtneps_pbh(values));
}

HWY_INLINE __m512 greatest(__m512 one, __m512 other) {
  return _mm512_maskz_max_ps(0xFFFF, one, other);
}

/// Sixteen channels at a time, of a tensor of floats or of bfloat16. Rows count through all its images.
class Pixels {
 public:
  explicit Pixels(const op::Tensor& tensor)
      : first_(tensor.values ? tensor.values.data<u16>() : nullptr),
        isFloat_(tensor.values && tensor.values.type() == PixelType::F32),
        across_(std::ptrdiff_t{tensor.channels} * (isFloat_ ? 2 : 1)),
        down_(across_ * tensor.size.width) {}

  explicit operator bool() const { return first_ != nullptr; }
  bool isFloat() const { return isFloat_; }
  u16* at(int x, int row, int channel) const { return first_ + row * down_ + x * across_ + (channel << int{isFloat_}); }

  HWY_INLINE __m512 load(int x, int row, int channel) const {
    const u16* from = at(x, row, channel);
    return isFloat_ ? _mm512_loadu_ps(from) : floatsOf(_mm256_loadu_epi16(from));
  }
  HWY_INLINE void store(int x, int row, int channel, __m512 values) const {
    u16* to = at(x, row, channel);
    isFloat_ ? _mm512_storeu_ps(to, values) : _mm256_storeu_epi16(to, rounded(values));
  }

 private:
  u16* first_;
  bool isFloat_;
  std::ptrdiff_t across_;
  std::ptrdiff_t down_;
};

/// For 32 outputs: two registers for each group of inputs and each tap. Zeros stand for channels that it lacks.
void packWeights(const float* weights, op::ConvolutionLayer layer, int firstOutput, u16* to) {
  for (int firstInput = 0; firstInput < layer.inputs; firstInput += group)
    for (std::ptrdiff_t tap = 0; tap < 9; ++tap)
      for (int output = firstOutput; output < firstOutput + group; output += rows)
        for (int input = firstInput; input < firstInput + group; input += 2, to += group) {
          __m512i pairs = _mm512_setzero_si512();
          if (input < layer.inputs && output < layer.outputs) {
            const float* from = weights + layer.first + (tap * layer.inputs + input) * layer.outputs + output;
            pairs = widened(rounded(_mm512_loadu_ps(from))) |
                    _mm512_castps_si512(floatsOf(rounded(_mm512_loadu_ps(from + layer.outputs))));
          }
          _mm512_storeu_si512(to, pairs);
        }
}

/// A part of one image. Its input is copied, with a margin, so that each register's rows lie side by side.
class Block {
 public:
  static constexpr int width = 128;
  static constexpr int height = 16;

  Block(CpuWorker& worker, const op::Tensor& input, int index)
      : size_(input.size),
        channels_(input.channels),
        staged_(worker.allocate({static_cast<int>(groupStep), divideUp(channels_, group)}, PixelType::U16)) {
    const Size grid = gridOf(input);
    const int row = index / grid.width;
    firstRow_ = row / grid.height * size_.height;
    left_ = index % grid.width * width;
    top_ = row % grid.height * height;
    right_ = lesser(left_ + width, size_.width);
    bottom_ = lesser(top_ + height, size_.height);
  }

  static Size gridOf(const op::Tensor& tensor) {
    return {divideUp(tensor.size.width, width), divideUp(tensor.size.height, height)};
  }

  void read(Pixels input, Pixels added) const {
    const int end = left_ + divideUp(right_ - left_, 2 * rows) * 2 * rows;
    for (int y = top_ - 1; y <= bottom_; ++y)
      for (int channel = 0; channel < channels_; channel += group) {
        u16* to = stagedAt(left_ - 1, y) + channel / group * groupStep;
        for (int x = left_ - 1; x <= end; ++x, to += group)
          _mm512_storeu_si512(
              to, size_.contains(x, y) ? sumAt(input, added, x, firstRow_ + y, channel) : _mm512_setzero_si512());
      }
  }

  /// The outputs from `first` on, of which there are 16 or 32.
  template <int Outputs>
  void convolve(const u16* weights, const float* biases, float lowest, Pixels input, Pixels result, int first) const {
    alignas(64) float sums[2 * rows][group];
    for (int y = top_; y < bottom_; ++y)
      for (int left = left_; left < right_; left += 2 * rows) {
        const int count = lesser(2 * rows, right_ - left);
        // What is written next, and read for the next block, arrives while the matrix unit works.
        for (int x = left; x < left + count; ++x) {
          __builtin_prefetch(result.at(x, firstRow_ + y, first), 1);
          if (first < channels_ && x + width < size_.width)
            __builtin_prefetch(input.at(x + width, firstRow_ + y, first), 0, 2);
        }
        sumUp<Outputs>(stagedAt(left - 1, y - 1), weights, biases + first, sums);
        for (int x = 0; x < count; ++x)
          for (int output = 0; output < Outputs; output += rows)
            result.store(left + x, firstRow_ + y, first + output,
                         greatest(_mm512_load_ps(&sums[x][output]), _mm512_set1_ps(lowest)));
      }
  }

  void pool(Pixels fine, int channels, Pixels pooled) const {
    for (int row = firstRow_ + top_; row < firstRow_ + bottom_; row += 2)
      for (int x = left_; x < right_; x += 2)
        for (int at = 0; at < channels; at += rows)
          pooled.store(x / 2, row / 2, at,
                       greatest(greatest(fine.load(x, row, at), fine.load(x + 1, row, at)),
                                greatest(fine.load(x, row + 1, at), fine.load(x + 1, row + 1, at))));
  }

 private:
  static constexpr std::ptrdiff_t rowStep = std::ptrdiff_t{width + 2} * group;
  static constexpr std::ptrdiff_t groupStep = (height + 2) * rowStep + group;

  /// A group of channels, in bfloat16.
  HWY_INLINE __m512i sumAt(Pixels input, Pixels added, int x, int row, int first) const {
    if (!added && !input.isFloat() && channels_ >= group) return _mm512_loadu_si512(input.at(x, row, first));
    __m512 halves[2]{};
    for (int half = 0; half < lesser(2, channels_ / rows); ++half) {
      halves[half] = input.load(x, row, first + half * rows);
      if (added) halves[half] += added.load(x / 2, row / 2, first + half * rows);
    }
    return reinterpret_cast<__m512i>(_mm512_cvtne2ps_pbh(halves[1], halves[0]));
  }

  u16* stagedAt(int x, int y) const {
    return staged_.data<u16>() + (y - top_ + 1) * rowStep + std::ptrdiff_t{x - left_ + 1} * group;
  }

  /// Registers 0 to 3 hold the sums of 32 pixels, 4 and 5 their inputs, and 6 and 7 the weights.
  template <int Outputs>
  HWY_INLINE void sumUp(const u16* corner, const u16* weights, const float* biases, float (*sums)[group]) const {
    loadRegister<0>(biases, 0);
    loadRegister<1>(biases, 0);
    if constexpr (Outputs == group) {
      loadRegister<2>(biases + rows, 0);
      loadRegister<3>(biases + rows, 0);
    }
    for (int channel = 0; channel < channels_; channel += group, corner += groupStep) {
      CELLREEL_UNROLL
      for (std::ptrdiff_t tap = 0; tap < 9; ++tap, weights += 2 * inRegister) {
        const u16* pixels = corner + tap / 3 * rowStep + tap % 3 * group;
        loadRegister<6>(weights, rowBytes);
        loadRegister<4>(pixels, rowBytes);
        _tile_dpbf16ps(0, 4, 6);
        loadRegister<5>(pixels + inRegister, rowBytes);
        _tile_dpbf16ps(1, 5, 6);
        if constexpr (Outputs == group) {
          loadRegister<7>(weights + inRegister, rowBytes);
          _tile_dpbf16ps(2, 4, 7);
          _tile_dpbf16ps(3, 5, 7);
        }
      }
    }
    storeRegister<0>(&sums[0][0], sizeof *sums);
    storeRegister<1>(&sums[rows][0], sizeof *sums);
    if constexpr (Outputs == group) {
      storeRegister<2>(&sums[0][rows], sizeof *sums);
      storeRegister<3>(&sums[rows][rows], sizeof *sums);
    }
  }

  Size size_;
  int channels_;
  Frame staged_;
  int firstRow_;
  int left_;
  int top_;
  int right_;
  int bottom_;
};

void convolveBlock(const Block& block, const op::Convolve& op, View<u16> packed, const op::Tensor& added,
                   const op::FineAndPooled& result) {
  static constexpr RegisterShapes shapes;
  const float* biases = op.weights.data<float>() + op.layer.firstBias();
  const float lowest = op.mode == op::Convolve::Mode::Rectified ? 0 : -HUGE_VALF;
  block.read(Pixels(op.input), Pixels(added));
  _tile_loadconfig(&shapes);
  if (op.layer.outputs < group)
    block.convolve<rows>(packed.row(0), biases, lowest, Pixels(op.input), Pixels(result.fine), 0);
  for (int first = 0; first + group <= op.layer.outputs; first += group)
    block.convolve<group>(packed.row(first / group), biases, lowest, Pixels(op.input), Pixels(result.fine), first);
  _tile_release();
  if (result.pooled.values) block.pool(Pixels(result.fine), op.layer.outputs, Pixels(result.pooled));
}

}  // namespace
}  // namespace cellreel::cpu::amx
HWY_POP_ATTRIBUTES
// NOLINTEND(portability-simd-intrinsics)

namespace cellreel::cpu {

bool hasMatrixUnits() {
  static const bool has = [] {
    constexpr unsigned amxBfloat16 = 1U << 22U;
    std::array<unsigned, 4> features{};
    __get_cpuid_count(7, 0, &features[0], &features[1], &features[2], &features[3]);
    return (features[3] & amxBfloat16) != 0 && __builtin_cpu_supports("avx512bf16") && askForMatrixUnits();
  }();
  return has;
}

op::FineAndPooled convolveOnMatrixUnits(CpuWorker& worker, const op::Convolve& op, const op::Tensor& added,
                                        bool pooling) {
  using amx::group;
  const op::ConvolutionLayer layer = op.layer;
  const PixelType type = op.mode == op::Convolve::Mode::Rectified ? PixelType::U16 : PixelType::F32;
  const auto allocate = [&](Size size) -> op::Tensor {
    return {worker.allocate({size.width * layer.outputs, op.input.count * size.height}, type), op.input.count, size,
            layer.outputs};
  };
  const Size size = op.input.size;
  op::FineAndPooled result{allocate(size), pooling ? allocate({size.width / 2, size.height / 2}) : op::Tensor()};

  const Frame weights =
      worker.allocate({9 * greater(layer.inputs, group) * group, divideUp(layer.outputs, group)}, PixelType::U16);
  const auto packed = weights.view<u16>();
  parallelFor(packed.size.height,
              [&](int strip) { amx::packWeights(op.weights.data<float>(), layer, strip * group, packed.row(strip)); });
  parallelFor(op.input.count * static_cast<int>(amx::Block::gridOf(op.input).pixels()), [&](int index) {
    throwIfStopped(worker.stopToken());
    amx::convolveBlock({worker, op.input, index}, op, packed, added, result);
  });
  return result;
}

}  // namespace cellreel::cpu

#else

namespace cellreel::cpu {

bool hasMatrixUnits() {
  return false;
}

op::FineAndPooled convolveOnMatrixUnits(CpuWorker&, const op::Convolve&, const op::Tensor&, bool) {
  throw std::logic_error("This build does not use matrix units.");
}

}  // namespace cellreel::cpu
#endif
