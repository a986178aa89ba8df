#pragma once

#include <cmath>

#include "core/compute/worker.hpp"

// The layers of a convolutional network, forward and backward. Values are floats on the CPU and halves on the GPU.
namespace cellreel::op {

/// Images of one size, each below the one before, with each pixel's channels side by side.
struct Tensor {
  Frame values;
  int count = 1;
  Size size;
  /// A power of two, from 16.
  int channels = 0;
};

/// What one thread moves at a time.
template <class Number>
struct alignas(16) Eight {
  Number at[8];
};

template <class Number>
struct TensorView {
  explicit TensorView(const Tensor& tensor)
      : eights{tensor.values.data<Eight<Number>>(),
               {tensor.size.width * tensor.channels / 8, tensor.count * tensor.size.height}},
        shift(highestBit(tensor.channels / 8)) {}

  /// The column of the same channels in the pixel `dx` to the right of the one at twice this place.
  CELLREEL_PORTABLE int finer(int column, int dx) const { return column + (((column >> shift) + dx) << shift); }
  /// And in the pixel at half this place.
  CELLREEL_PORTABLE int coarser(int column) const { return column - (((column >> shift) + 1) / 2 << shift); }

  /// For 16 channels that hold four planes in blocks of 2 × 2 pixels.
  CELLREEL_PORTABLE Number& inPlane(int plane, int x, int y) const {
    auto* block = reinterpret_cast<Number*>(&eights(x & ~1, y >> 1));
    return block[4 * plane + 2 * (y & 1) + (x & 1)];
  }

  View<Eight<Number>> eights;
  int shift;
};

template <class W>
using TensorOn = TensorView<typename W::TensorNumber>;

template <class W>
Tensor allocateTensor(W& worker, int count, Size size, int channels) {
  const PixelType type = sizeof(typename W::TensorNumber) == sizeof(float) ? PixelType::F32 : PixelType::U16;
  return {worker.allocate({size.width * channels, count * size.height}, type), count, size, channels};
}

template <class W>
Tensor allocateHalved(W& worker, const Tensor& like, int channels) {
  return allocateTensor(worker, like.count, {like.size.width / 2, like.size.height / 2}, channels);
}

/// A 3 × 3 convolution's place among a network's weights. It has them by tap, input and output, and then its biases.
struct ConvolutionLayer {
  int inputs = 0;
  int outputs = 0;
  int first = 0;

  CELLREEL_PORTABLE int firstBias() const { return first + 9 * inputs * outputs; }
  CELLREEL_PORTABLE int end() const { return firstBias() + outputs; }
};

/// Zeros lie beyond each image. Each backend has its own code for it.
struct Convolve {
  using Result = Tensor;
  enum class Mode {
    Plain,
    /// Values below 0 become 0.
    Rectified,
    /// From the gradient of the layer's outputs to that of its inputs.
    Backward
  };

  Tensor input;
  /// The floats of the whole network.
  Frame weights;
  ConvolutionLayer layer;
  Mode mode = Mode::Plain;
  /// Lets the CPU compute in bfloat16. A rectified result may then be read only by another such layer.
  bool mayRound = false;

  int resultChannels() const { return mode == Mode::Backward ? layer.inputs : layer.outputs; }
};

/// Sets the layer's part of `gradients`, which are laid out as the weights are. Each backend has its own code for it.
struct FindWeightGradients {
  Tensor input;
  Tensor outputGradient;
  ConvolutionLayer layer;
  Frame gradients;
};

/// The greatest of each 2 × 2 pixels.
struct Pool {
  using Result = Tensor;
  Tensor input;

  template <class W>
  Tensor run(W& worker) const {
    Tensor result = allocateHalved(worker, input, input.channels);
    const TensorOn<W> in(input);
    const TensorOn<W> out(result);
    worker.forEachPixel(out.eights.size, [=] CELLREEL_PORTABLE(int x, int y) {
      auto best = in.eights(in.finer(x, 0), 2 * y);
      CELLREEL_UNROLL
      for (int tap = 1; tap < 4; ++tap) {
        const auto other = in.eights(in.finer(x, tap % 2), 2 * y + tap / 2);
        CELLREEL_UNROLL
        for (int lane = 0; lane < 8; ++lane) best.at[lane] = greater<float>(best.at[lane], other.at[lane]);
      }
      out.eights(x, y) = best;
    });
    return result;
  }
};

/// `fine`, plus `coarse` with each pixel doubled.
struct AddEnlarged {
  using Result = Tensor;
  Tensor coarse;
  Tensor fine;

  template <class W>
  Tensor run(W& worker) const {
    Tensor result = allocateTensor(worker, fine.count, fine.size, fine.channels);
    const TensorOn<W> small(coarse);
    const TensorOn<W> large(fine);
    const TensorOn<W> out(result);
    worker.forEachPixel(out.eights.size, [=] CELLREEL_PORTABLE(int x, int y) {
      auto sum = large.eights(x, y);
      const auto more = small.eights(small.coarser(x), y / 2);
      CELLREEL_UNROLL
      for (int lane = 0; lane < 8; ++lane)
        sum.at[lane] = static_cast<float>(sum.at[lane]) + static_cast<float>(more.at[lane]);
      out.eights(x, y) = sum;
    });
    return result;
  }
};

struct FineAndPooled {
  Tensor fine;
  Tensor pooled;
};

// The backends do each of these pairs in one pass through memory. The sides of the tensors are even.
struct ConvolveAndPool {
  using Result = FineAndPooled;
  Convolve convolve;

  template <class W>
  Tensor allocatePooled(W& worker) const {
    return allocateHalved(worker, convolve.input, convolve.resultChannels());
  }

  FineAndPooled run(Worker& worker) const {
    const Tensor fine = worker.run(convolve);
    return {fine, worker.run(Pool{fine})};
  }
};

struct AddAndConvolve {
  using Result = Tensor;
  /// It is enlarged and added to the input.
  Tensor coarse;
  Convolve convolve;

  Tensor run(Worker& worker) const {
    Convolve ofSum = convolve;
    ofSum.input = worker.run(AddEnlarged{coarse, convolve.input});
    return worker.run(ofSum);
  }
};

/// Backward through `AddEnlarged` to its coarse input: the sum of each 2 × 2 pixels.
struct SumBlocks {
  using Result = Tensor;
  Tensor input;

  template <class W>
  Tensor run(W& worker) const {
    Tensor result = allocateHalved(worker, input, input.channels);
    const TensorOn<W> in(input);
    const TensorOn<W> out(result);
    worker.forEachPixel(out.eights.size, [=] CELLREEL_PORTABLE(int x, int y) {
      for (int lane = 0; lane < 8; ++lane) {
        float sum = 0;
        for (int tap = 0; tap < 4; ++tap)
          sum += static_cast<float>(in.eights(in.finer(x, tap % 2), 2 * y + tap / 2).at[lane]);
        out.eights(x, y).at[lane] = sum;
      }
    });
    return result;
  }
};

/// Backward through `Pool`: adds each coarse gradient to `fineGradient`, in place, where `input` was greatest.
struct AddPoolGradient {
  using Result = Tensor;
  Tensor coarseGradient;
  Tensor input;
  Tensor fineGradient;

  template <class W>
  Tensor run(W& worker) const {
    const TensorOn<W> coarse(coarseGradient);
    const TensorOn<W> in(input);
    const TensorOn<W> fine(fineGradient);
    worker.forEachPixel(coarse.eights.size, [=] CELLREEL_PORTABLE(int x, int y) {
      for (int lane = 0; lane < 8; ++lane) {
        const auto valueAt = [&](int tap) -> float {
          return in.eights(in.finer(x, tap % 2), 2 * y + tap / 2).at[lane];
        };
        int best = 0;
        for (int tap = 1; tap < 4; ++tap) best = valueAt(tap) > valueAt(best) ? tap : best;
        auto& gradient = fine.eights(in.finer(x, best % 2), 2 * y + best / 2).at[lane];
        gradient = static_cast<float>(gradient) + static_cast<float>(coarse.eights(x, y).at[lane]);
      }
    });
    return fineGradient;
  }
};

/// Backward through a rectifier: clears `gradient`, in place, wherever `output` is 0.
struct PassWhereActive {
  using Result = Tensor;
  Tensor gradient;
  Tensor output;

  template <class W>
  Tensor run(W& worker) const {
    const TensorOn<W> passing(gradient);
    const TensorOn<W> out(output);
    worker.forEachPixel(out.eights.size, [=] CELLREEL_PORTABLE(int x, int y) {
      auto passed = passing.eights(x, y);
      const auto active = out.eights(x, y);
      CELLREEL_UNROLL
      for (int lane = 0; lane < 8; ++lane)
        passed.at[lane] = static_cast<float>(active.at[lane]) > 0 ? static_cast<float>(passed.at[lane]) : 0.F;
      passing.eights(x, y) = passed;
    });
    return gradient;
  }
};

/// One step of Adam (Kingma and Ba, 2015), in place. All frames hold one float for each weight.
struct AdamStep {
  Frame weights;
  Frame gradients;
  Frame means;
  Frame squares;
  /// How far each weight moves at a `rate` of 1.
  Frame strides;
  float rate = 0;
  /// From 1.
  int step = 1;

  template <class W>
  Frame run(W& worker) const {
    const auto weight = weights.view<float>();
    const auto gradient = gradients.view<const float>();
    const auto mean = means.view<float>();
    const auto square = squares.view<float>();
    const auto stride = strides.view<const float>();
    const auto pace = static_cast<float>(rate * std::sqrt(1 - std::pow(0.99, step)) / (1 - std::pow(0.9, step)));
    worker.forEachPixel(weight.size, [=] CELLREEL_PORTABLE(int x, int y) {
      // A gradient that overflowed half precision says nothing.
      const float own = fabsf(gradient(x, y)) < 1e15F ? gradient(x, y) : 0;
      mean(x, y) += 0.1F * (own - mean(x, y));
      square(x, y) += 0.01F * (own * own - square(x, y));
      weight(x, y) -= pace * stride(x, y) * mean(x, y) / (sqrtf(square(x, y)) + 1e-3F);
    });
    return weights;
  }
};

using TensorOps =
    OpList<Pool, AddEnlarged, ConvolveAndPool, AddAndConvolve, SumBlocks, AddPoolGradient, PassWhereActive, AdamStep>;

}  // namespace cellreel::op
