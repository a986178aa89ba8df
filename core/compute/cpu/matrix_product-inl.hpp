// Highway includes this once for each instruction set.
#if defined(CELLREEL_MATRIX_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CELLREEL_MATRIX_PRODUCT_INL
#undef CELLREEL_MATRIX_PRODUCT_INL
#else
#define CELLREEL_MATRIX_PRODUCT_INL
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstddef>

#include "core/base/portable.hpp"

// Products of matrices that are small enough for a core's own cache.
HWY_BEFORE_NAMESPACE();
namespace cellreel::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Lanes>;
constexpr int lanes = static_cast<int>(hn::MaxLanes(Lanes()));

/// A matrix, or a square of places that each hold a run of channels.
struct Grid {
  float* first;
  std::ptrdiff_t down;
  std::ptrdiff_t across;

  float* at(int row, int column) const { return first + row * down + column * across; }
  Grid from(int row, int column) const { return {at(row, column), down, across}; }
  Grid transposed() const { return {first, across, down}; }
};

/// `base` + `factor` × `value`
HWY_INLINE Vector plus(Vector base, float factor, Vector value) {
  return hn::MulAdd(hn::Set(Lanes(), factor), value, base);
}

/// With two vectors in each row, the sums and the factors fill the sixteen registers of AVX2.
constexpr int rowsAtOnce = 6;

constexpr int stripWidthFor(int columns) {
  return lesser(columns, 2 * lanes);
}

/// Rows of memory that are fetched a few cache lines at a time, during arithmetic that does not need them yet.
class Ahead {
 public:
  Ahead() = default;
  Ahead(Grid rows, int rowCount, int floatsInARow, int turns)
      : rows_(rows),
        rowCount_(rowCount),
        floatsInARow_(floatsInARow),
        step_(line * divideUp(divideUp(floatsInARow, line), greater(1, turns / greater(1, rowCount)))) {}

  HWY_INLINE void fetch() {
    if (rowCount_ <= 0) return;
    for (const int end = lesser(done_ + step_, floatsInARow_); done_ < end; done_ += line)
      hwy::Prefetch(rows_.first + done_);
    if (done_ < floatsInARow_) return;
    done_ = 0;
    if (--rowCount_ > 0) rows_ = rows_.from(1, 0);
  }

 private:
  static constexpr int line = 16;
  Grid rows_{};
  int rowCount_ = 0;
  int floatsInARow_ = 0;
  int step_ = 0;
  int done_ = 0;
};

template <int Rows, int Vectors>
HWY_INLINE void multiplyBlock(Grid left, Grid right, Grid product, int depth, bool adding) {
  Vector sums[Rows][Vectors];
  CELLREEL_UNROLL
  for (int index = 0; index < Rows * Vectors; ++index)
    sums[index / Vectors][index % Vectors] =
        adding ? hn::LoadU(Lanes(), product.at(index / Vectors, 0) + index % Vectors * lanes) : hn::Zero(Lanes());
#pragma GCC unroll 2
  for (int step = 0; step < depth; ++step, left.first += left.across, right.first += right.down) {
    Vector factors[Vectors];
    CELLREEL_UNROLL
    for (int part = 0; part < Vectors; ++part) factors[part] = hn::LoadU(Lanes(), right.first + part * lanes);
    CELLREEL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      CELLREEL_UNROLL
      for (int part = 0; part < Vectors; ++part)
        sums[row][part] = plus(sums[row][part], *left.at(row, 0), factors[part]);
    }
  }
  CELLREEL_UNROLL
  for (int index = 0; index < Rows * Vectors; ++index)
    hn::StoreU(sums[index / Vectors][index % Vectors], Lanes(),
               product.at(index / Vectors, 0) + index % Vectors * lanes);
}

/// The columns of `right` and `product` lie side by side. Each strip of `right` begins `stripStep` after the last.
struct Product {
  Grid left;
  Grid right;
  std::ptrdiff_t stripStep;
  Grid product;
  int rows;
  int columns;
  int depth;
  /// To what `product` holds.
  bool adding = false;
};

template <int Vectors>
HWY_NOINLINE void multiplyStrips(const Product& of, Ahead& ahead) {
  Grid right = of.right;
  for (int column = 0; column < of.columns; column += Vectors * lanes, right.first += of.stripStep) {
    int row = 0;
    for (; row + rowsAtOnce <= of.rows; row += rowsAtOnce) {
      ahead.fetch();
      multiplyBlock<rowsAtOnce, Vectors>(of.left.from(row, 0), right, of.product.from(row, column), of.depth,
                                         of.adding);
    }
    for (; row + 4 <= of.rows; row += 4)
      multiplyBlock<4, Vectors>(of.left.from(row, 0), right, of.product.from(row, column), of.depth, of.adding);
    for (; row < of.rows; ++row)
      multiplyBlock<1, Vectors>(of.left.from(row, 0), right, of.product.from(row, column), of.depth, of.adding);
  }
}

inline void multiply(const Product& of, Ahead& ahead) {
  (stripWidthFor(of.columns) == lanes ? multiplyStrips<1> : multiplyStrips<2>)(of, ahead);
}

}  // namespace cellreel::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
