// Highway includes this once for each instruction set.
#if defined(CELLREEL_WINOGRAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CELLREEL_WINOGRAD_INL
#undef CELLREEL_WINOGRAD_INL
#else
#define CELLREEL_WINOGRAD_INL
#endif

#include "core/compute/cpu/matrix_product-inl.hpp"

// The arithmetic of Winograd's method (Lavin and Gray, 2016). Tiles of n × n pixels and filters of 3 × 3 are each
// transformed to (n + 2)² points, where they are multiplied as matrices. That takes a quarter of a direct convolution's
// work for n = 4, and a fifth for n = 6.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {

HWY_INLINE Vector times(float factor, Vector value) {
  return hn::Mul(hn::Set(Lanes(), factor), value);
}

/// Each rule transforms one row or column.
template <int In, int Out>
struct Rule {
  static constexpr int inputs = In;
  static constexpr int outputs = Out;
};

template <int TileSide>
struct FromPixels;
template <int TileSide>
struct FromFilter;
template <int TileSide>
struct ToPixels;

template <>
struct FromPixels<4> : Rule<6, 6> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = plus(in[4], -4, in[2]);
    const Vector oddOfOne = plus(in[3], -4, in[1]);
    const Vector evenOfTwo = in[4] - in[2];
    const Vector oddOfTwo = in[3] - in[1];
    out[0] = plus(evenOfTwo, 4, in[0] - in[2]);
    out[1] = evenOfOne + oddOfOne;
    out[2] = evenOfOne - oddOfOne;
    out[3] = plus(evenOfTwo, 2, oddOfTwo);
    out[4] = plus(evenOfTwo, -2, oddOfTwo);
    out[5] = plus(in[5] - in[3], -4, oddOfTwo);
  }
};

template <>
struct FromFilter<4> : Rule<3, 6> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = times(-1.F / 6, in[0] + in[2]);
    const Vector evenOfTwo = times(1.F / 24, plus(in[0], 4, in[2]));
    out[0] = times(1.F / 4, in[0]);
    out[1] = plus(evenOfOne, -1.F / 6, in[1]);
    out[2] = plus(evenOfOne, 1.F / 6, in[1]);
    out[3] = plus(evenOfTwo, 1.F / 12, in[1]);
    out[4] = plus(evenOfTwo, -1.F / 12, in[1]);
    out[5] = in[2];
  }
};

template <>
struct ToPixels<4> : Rule<6, 4> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = in[1] + in[2];
    const Vector oddOfOne = in[1] - in[2];
    const Vector evenOfTwo = in[3] + in[4];
    const Vector oddOfTwo = in[3] - in[4];
    out[0] = in[0] + evenOfOne + evenOfTwo;
    out[1] = plus(oddOfOne, 2, oddOfTwo);
    out[2] = plus(evenOfOne, 4, evenOfTwo);
    out[3] = plus(oddOfOne, 8, oddOfTwo) + in[5];
  }
};

/// The transpose of `ToPixels<4>`.
struct FromPixelGradients : Rule<4, 6> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = in[0] + in[2];
    const Vector oddOfOne = in[1] + in[3];
    const Vector evenOfTwo = plus(in[0], 4, in[2]);
    const Vector oddOfTwo = plus(in[1], 4, in[3]);
    out[0] = in[0];
    out[1] = evenOfOne + oddOfOne;
    out[2] = evenOfOne - oddOfOne;
    out[3] = plus(evenOfTwo, 2, oddOfTwo);
    out[4] = plus(evenOfTwo, -2, oddOfTwo);
    out[5] = in[3];
  }
};

/// The transpose of `FromFilter<4>`.
struct ToFilterGradients : Rule<6, 3> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = times(-1.F / 6, in[1] + in[2]);
    const Vector evenOfTwo = in[3] + in[4];
    out[0] = plus(plus(evenOfOne, 1.F / 24, evenOfTwo), 1.F / 4, in[0]);
    out[1] = plus(times(1.F / 6, in[2] - in[1]), 1.F / 12, in[3] - in[4]);
    out[2] = plus(evenOfOne, 1.F / 6, evenOfTwo) + in[5];
  }
};

template <>
struct FromPixels<6> : Rule<8, 8> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    out[0] = plus(in[0] - in[6], 5.25F, in[4] - in[2]);
    out[7] = plus(in[7] - in[1], 5.25F, in[3] - in[5]);
    const Vector evenOfOne = plus(in[2] + in[6], -4.25F, in[4]);
    const Vector oddOfOne = plus(in[1] + in[5], -4.25F, in[3]);
    out[1] = evenOfOne + oddOfOne;
    out[2] = evenOfOne - oddOfOne;
    const Vector evenOfTwo = plus(plus(in[6], 0.25F, in[2]), -1.25F, in[4]);
    const Vector oddOfTwo = plus(plus(in[5], 0.25F, in[1]), -1.25F, in[3]);
    out[3] = plus(evenOfTwo, 2, oddOfTwo);
    out[4] = plus(evenOfTwo, -2, oddOfTwo);
    const Vector evenOfHalf = plus(plus(in[6], 4, in[2]), -5, in[4]);
    const Vector oddOfHalf = plus(plus(in[1], 0.25F, in[5]), -1.25F, in[3]);
    out[5] = plus(evenOfHalf, 2, oddOfHalf);
    out[6] = plus(evenOfHalf, -2, oddOfHalf);
  }
};

template <>
struct FromFilter<6> : Rule<3, 8> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = times(-2.F / 9, in[0] + in[2]);
    const Vector evenOfTwo = times(1.F / 90, plus(in[0], 4, in[2]));
    const Vector evenOfHalf = times(8.F / 45, plus(in[2], 4, in[0]));
    out[0] = in[0];
    out[1] = plus(evenOfOne, -2.F / 9, in[1]);
    out[2] = plus(evenOfOne, 2.F / 9, in[1]);
    out[3] = plus(evenOfTwo, 1.F / 45, in[1]);
    out[4] = plus(evenOfTwo, -1.F / 45, in[1]);
    out[5] = plus(evenOfHalf, 16.F / 45, in[1]);
    out[6] = plus(evenOfHalf, -16.F / 45, in[1]);
    out[7] = in[2];
  }
};

template <>
struct ToPixels<6> : Rule<8, 6> {
  static HWY_INLINE void apply(const Vector* in, Vector* out) {
    const Vector evenOfOne = in[1] + in[2];
    const Vector oddOfOne = in[1] - in[2];
    const Vector evenOfTwo = in[3] + in[4];
    const Vector oddOfTwo = in[3] - in[4];
    const Vector evenOfHalf = in[5] + in[6];
    const Vector oddOfHalf = in[5] - in[6];
    out[0] = (in[0] + evenOfOne) + (evenOfTwo + evenOfHalf);
    out[1] = plus(plus(oddOfOne, 2, oddOfTwo), 1.F / 2, oddOfHalf);
    out[2] = plus(plus(evenOfOne, 4, evenOfTwo), 1.F / 4, evenOfHalf);
    out[3] = plus(plus(oddOfOne, 8, oddOfTwo), 1.F / 8, oddOfHalf);
    out[4] = plus(plus(evenOfOne, 16, evenOfTwo), 1.F / 16, evenOfHalf);
    out[5] = plus(plus(oddOfOne + in[7], 32, oddOfTwo), 1.F / 32, oddOfHalf);
  }
};

struct AsItIs {
  HWY_INLINE Vector operator()(Vector value, int /*channel*/) const { return value; }
};

struct AddBias {
  const float* biases;
  float lowest;

  HWY_INLINE Vector operator()(Vector value, int channel) const {
    return hn::Max(value + hn::LoadU(Lanes(), biases + channel), hn::Set(Lanes(), lowest));
  }
};

/// Applies the rule to the columns and then the rows of a square, for each channel.
template <class R, class Finish = AsItIs>
HWY_NOINLINE void transform(Grid from, Grid to, int channels, Finish finish = {}) {
  // Each cache line is used up at once, since the rows of a tensor crowd each other out of the cache.
  constexpr int parts = lesser(2, 16 / lanes);
  for (int first = 0; first < channels; first += parts * lanes) {
    Vector half[parts][R::outputs][R::inputs];
    Vector in[R::inputs];
    Vector out[R::outputs];
#pragma GCC unroll 1
    for (int step = 0; step < parts * R::inputs; ++step) {
      const float* column = from.at(0, step / parts) + first + step % parts * lanes;
      CELLREEL_UNROLL
      for (int y = 0; y < R::inputs; ++y) in[y] = hn::LoadU(Lanes(), column + y * from.down);
      R::apply(in, out);
      CELLREEL_UNROLL
      for (int y = 0; y < R::outputs; ++y) half[step % parts][y][step / parts] = out[y];
    }
#pragma GCC unroll 1
    for (int step = 0; step < parts * R::outputs; ++step) {
      const int channel = first + step % parts * lanes;
      float* row = to.at(step / parts, 0) + channel;
      R::apply(half[step % parts][step / parts], out);
      CELLREEL_UNROLL
      for (int x = 0; x < R::outputs; ++x) hn::StoreU(finish(out[x], channel), Lanes(), row + x * to.across);
    }
  }
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
