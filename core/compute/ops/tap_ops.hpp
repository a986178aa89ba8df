#pragma once

#include <cmath>

#include "core/compute/ops/pixel_ops.hpp"

// Neighbourhoods of any shape, as lists of shifted frames. They go in groups of a fixed size, which vectorise.
namespace cellreel::op {

/// Gives pixel (x + dx, y + dy) of `frame` for pixel (x, y) of the result. It must not reach outside `frame`.
struct Tap {
  Frame frame;
  int dx = 0;
  int dy = 0;
  float weight = 1;
};

template <class T, int Count>
struct TapGroup {
  const T* corners[Count]{};
  int strides[Count]{};
  float weights[Count]{};

  /// Missing taps repeat the last one, without weight.
  explicit TapGroup(std::span<const Tap> taps) {
    for (std::size_t index = 0; index < Count; ++index) {
      const Tap& tap = taps[lesser(index, taps.size() - 1)];
      corners[index] = &tap.frame.view<const T>()(tap.dx, tap.dy);
      strides[index] = tap.frame.width();
      weights[index] = index < taps.size() ? tap.weight : 0;
    }
  }

  CELLREEL_PORTABLE T at(int index, int x, int y) const {
    return (corners[index] + static_cast<std::ptrdiff_t>(y) * strides[index])[x];
  }
};

template <class W, class T, int Count>
void takeExtreme(W& worker, TapGroup<T, Count> group, bool greatest, View<T> out) {
  worker.fill(out, [=] CELLREEL_PORTABLE(int x, int y) {
    T low = group.at(0, x, y);
    T high = low;
    CELLREEL_UNROLL
    for (int index = 1; index < Count; ++index) {
      low = lesser(low, group.at(index, x, y));
      high = greater(high, group.at(index, x, y));
    }
    return greatest ? high : low;
  });
}

/// The least or greatest of the taps, in their own type.
struct Extreme {
  static constexpr int smallGroup = 4;
  static constexpr int middleGroup = 8;
  static constexpr int largeGroup = 12;

  std::vector<Tap> taps;
  Size size;
  bool greatest = false;

  template <class T, class W>
  void runAs(W& worker, const Frame& result) const {
    for (std::vector<Tap> left = taps;; left.push_back({result})) {
      const auto group = std::span<const Tap>(left).last(lesser<std::size_t>(left.size(), largeGroup));
      if (group.size() <= smallGroup)
        takeExtreme(worker, TapGroup<T, smallGroup>(group), greatest, result.view<T>());
      else if (group.size() <= middleGroup)
        takeExtreme(worker, TapGroup<T, middleGroup>(group), greatest, result.view<T>());
      else
        takeExtreme(worker, TapGroup<T, largeGroup>(group), greatest, result.view<T>());
      left.resize(left.size() - group.size());
      if (left.empty()) return;
    }
  }

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, taps.front().frame.type());
    if (result.type() == PixelType::F32)
      runAs<float>(worker, result);
    else if (result.type() == PixelType::U16)
      runAs<u16>(worker, result);
    else
      runAs<u8>(worker, result);
    return result;
  }
};

/// `start` plus the weighted sum of each tap's difference from `centre`, or of its square. All frames are floats.
struct WeightedSum {
  static constexpr int groupSize = 8;

  std::vector<Tap> taps;
  Tap centre;
  Tap start;
  Size size;
  bool squared = false;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, PixelType::F32);
    const auto out = result.view<float>();
    const bool squares = squared;
    for (std::size_t first = 0; first < taps.size(); first += groupSize) {
      const TapGroup<float, groupSize> group(std::span<const Tap>(taps).subspan(first));
      const std::vector<Tap> ends{centre, first == 0 ? start : Tap{result}};
      const TapGroup<float, 2> own(ends);
      worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
        float sum = 0;
        CELLREEL_UNROLL
        for (int index = 0; index < groupSize; ++index) {
          const float difference = group.at(index, x, y) - own.at(0, x, y);
          sum += group.weights[index] * difference * (squares ? difference : 1.F);
        }
        out(x, y) = own.weights[1] * own.at(1, x, y) + sum;
      });
    }
    return result;
  }
};

/// `offset` plus the weighted sum of grey frames, as floats. With a `base`, of their differences from it, which keeps a
/// camera offset out of the sum. All frames have one type.
struct Blend {
  static constexpr int groupSize = 8;

  std::vector<Tap> taps;
  Frame base;
  float offset = 0;

  template <class T, class W>
  void runAs(W& worker, View<float> out) const {
    const auto from = (base ? base : taps.front().frame).template view<const T>();
    const float share = base ? 1 : 0;
    const float start = offset;
    for (std::size_t first = 0; first < taps.size(); first += groupSize) {
      const TapGroup<T, groupSize> group(std::span<const Tap>(taps).subspan(first));
      worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
        const float own = share * static_cast<float>(from(x, y));
        float sum = 0;
        CELLREEL_UNROLL
        for (int index = 0; index < groupSize; ++index)
          sum += group.weights[index] * (static_cast<float>(group.at(index, x, y)) - own);
        out(x, y) = (first == 0 ? start : out(x, y)) + sum;
      });
    }
  }

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(taps.front().frame.size(), PixelType::F32);
    if (taps.front().frame.type() == PixelType::F32)
      runAs<float>(worker, result.view<float>());
    else
      runAs<u16>(worker, result.view<float>());
    return result;
  }
};

/// Half the centre plus half the mean of its 8 neighbours, weighted by 1 / max(|difference|, 0.5).
struct InverseGradient {
  Frame input;

  template <class W>
  Frame run(W& worker) const {
    const Frame padded = worker.run(PadAsFloat{input, 1});
    Frame result = worker.allocate(input.size(), PixelType::F32);
    const auto in = padded.view<const float>();
    const auto out = result.view<float>();
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float centre = in(x + 1, y + 1);
      float weights = 0;
      float sum = 0;
      CELLREEL_UNROLL
      for (int tap = 0; tap < 9; ++tap) {
        if (tap == 4) continue;
        const float difference = in(x + tap % 3, y + tap / 3) - centre;
        const float weight = 1 / greater(fabsf(difference), 0.5F);
        weights += weight;
        sum += weight * difference;
      }
      out(x, y) = centre + sum / (2 * weights);
    });
    return result;
  }
};

using TapOps = OpList<Extreme, WeightedSum, Blend, InverseGradient>;

}  // namespace cellreel::op
