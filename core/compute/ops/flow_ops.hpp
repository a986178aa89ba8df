#pragma once

#include "core/compute/ops/shift_ops.hpp"

// One level of Lucas and Kanade's optical flow.
namespace cellreel::op {

/// Sums of products of the slopes along x and y and the change over time.
struct SlopeSums {
  float xx = 0;
  float xy = 0;
  float yy = 0;
  float xt = 0;
  float yt = 0;
  float tt = 0;

  CELLREEL_PORTABLE SlopeSums operator+(const SlopeSums& b) const {
    return {xx + b.xx, xy + b.xy, yy + b.yy, xt + b.xt, yt + b.yt, tt + b.tt};
  }
  CELLREEL_PORTABLE SlopeSums operator*(float f) const { return {xx * f, xy * f, yy * f, xt * f, yt * f, tt * f}; }

  /// The step that explains the change best. Where noise outweighs the slopes it is short, so that bare places keep
  /// what the coarser levels have found.
  CELLREEL_PORTABLE Shift step() const {
    constexpr float longest = 1.5F;
    const float damping = 0.15F * tt + 1e-3F * (xx + yy);
    if (damping < 1e-30F) return {};
    const SlopeSums s = *this * (1 / damping);
    const float determinant = (s.xx + 1) * (s.yy + 1) - s.xy * s.xy;
    return {clamped((s.xy * s.yt - (s.yy + 1) * s.xt) / determinant, -longest, longest),
            clamped((s.xy * s.xt - (s.xx + 1) * s.yt) / determinant, -longest, longest)};
  }
};

/// A Gaussian over a grid of any type that can be added and scaled.
struct GridBell {
  static constexpr int mostReach = 9;
  float weights[mostReach + 1]{};
  int reach;

  explicit GridBell(double sigma) : reach(lesser(mostReach, static_cast<int>(std::ceil(3 * sigma)))) {
    const auto bell = [&](int away) { return std::exp(-away * away / (2 * sigma * sigma)); };
    double total = 0;
    for (int away = -reach; away <= reach; ++away) total += bell(away);
    for (int away = 0; away <= reach; ++away) weights[away] = static_cast<float>(bell(away) / total);
  }

  template <class T>
  CELLREEL_PORTABLE T along(View<T> grid, int x, int y, int dx, int dy) const {
    T sum = grid(x, y) * weights[0];
    for (int away = 1; away <= reach; ++away)
      sum = sum +
            (grid.nearest(x - away * dx, y - away * dy) + grid.nearest(x + away * dx, y + away * dy)) * weights[away];
    return sum;
  }
};

/// Yields the shifts that take each place of `first` to where it lies in `second`. Both are floats.
struct RefineFlow {
  using Result = ShiftField;
  static constexpr int spacing = 4;
  static constexpr int rounds = 3;

  Frame first;
  Frame second;
  /// The result for frames of half the size, or nothing.
  ShiftField coarser;
  /// Of the window, in pixels; up to 12.
  double sigma = 6;

  /// `change` is infinite where the second frame does not show the place.
  CELLREEL_PORTABLE static SlopeSums sumsOfBlock(View<float> mean, View<float> change, int column, int row) {
    // The CPU's vectors add in this order too, so that both give the same bits.
    SlopeSums ofColumns[spacing];
    CELLREEL_UNROLL
    for (int step = 0; step < spacing; ++step)
      for (int y = row * spacing, x = column * spacing + step; y < (row + 1) * spacing && mean.size.contains(x, y);
           ++y) {
        const float t = change(x, y);
        if (t == HUGE_VALF) continue;
        const float across = (mean.nearest(x + 1, y) - mean.nearest(x - 1, y)) / 2;
        const float down = (mean.nearest(x, y + 1) - mean.nearest(x, y - 1)) / 2;
        ofColumns[step] =
            ofColumns[step] + SlopeSums{across * across, across * down, down * down, across * t, down * t, t * t};
      }
    return (ofColumns[0] + ofColumns[1]) + (ofColumns[2] + ofColumns[3]);
  }

  template <class W>
  Frame sumsAfter(W& worker, const ShiftField& field) const {
    const Frame means = worker.allocate(first.size(), PixelType::F32);
    const Frame changes = worker.allocate(first.size(), PixelType::F32);
    const auto mean = means.view<float>();
    const auto change = changes.view<float>();
    const auto a = first.view<const float>();
    const auto b = second.view<const float>();
    const ShiftView shifts = field.view();
    worker.forEachPixel(a.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const Shift own{static_cast<float>(x), static_cast<float>(y)};
      const Shift to = own + shifts.at(own.x, own.y);
      const float there = interpolate(b, to.x, to.y);
      // Smoothing has made up the outermost pixels.
      const float inward = lesser(lesser(lesser(own.x, to.x), lesser(own.y, to.y)),
                                  lesser(static_cast<float>(a.size.width - 1) - greater(own.x, to.x),
                                         static_cast<float>(a.size.height - 1) - greater(own.y, to.y)));
      mean(x, y) = (a(x, y) + there) / 2;
      change(x, y) = inward >= 1 ? there - a(x, y) : HUGE_VALF;
    });
    Frame table = worker.template allocateUnsetTable<SlopeSums>(static_cast<int>(field.size().pixels()));
    const View<SlopeSums> sums{table.data<SlopeSums>(), field.size()};
    worker.forEachPixel(sums.size,
                        [=] CELLREEL_PORTABLE(int x, int y) { sums(x, y) = sumsOfBlock(mean, change, x, y); });
    return table;
  }

  template <class W>
  ShiftField run(W& worker) const {
    ShiftField field = ShiftField::over(worker, first.size(), spacing);
    const ShiftField halfSmoothed = ShiftField::over(worker, first.size(), spacing);
    const Frame halfBlurred = worker.template allocateUnsetTable<SlopeSums>(static_cast<int>(field.size().pixels()));
    const auto shifts = field.grid();
    const auto columnShifts = halfSmoothed.grid();
    const View<SlopeSums> columnSums{halfBlurred.data<SlopeSums>(), shifts.size};
    const ShiftView own = field.view();
    const ShiftView start{coarser.view().grid, 2 * spacing};
    worker.forEachPixel(shifts.size, [=] CELLREEL_PORTABLE(int x, int y) {
      shifts(x, y) = start.grid.data != nullptr ? start.at(own.placeOf(x), own.placeOf(y)) * 2 : Shift();
    });

    const GridBell window(sigma / spacing);
    const GridBell smoothing(sigma / spacing / 2);
    for (int round = 0; round < rounds; ++round) {
      const Frame table = sumsAfter(worker, field);
      const View<SlopeSums> sums{table.data<SlopeSums>(), shifts.size};
      worker.forEachPixel(shifts.size,
                          [=] CELLREEL_PORTABLE(int x, int y) { columnSums(x, y) = window.along(sums, x, y, 0, 1); });
      worker.forEachPixel(shifts.size, [=] CELLREEL_PORTABLE(int x, int y) {
        shifts(x, y) = shifts(x, y) + window.along(columnSums, x, y, 1, 0).step();
      });
      worker.forEachPixel(shifts.size, [=] CELLREEL_PORTABLE(int x, int y) {
        columnShifts(x, y) = smoothing.along(shifts, x, y, 0, 1);
      });
      worker.forEachPixel(shifts.size, [=] CELLREEL_PORTABLE(int x, int y) {
        shifts(x, y) = smoothing.along(columnShifts, x, y, 1, 0);
      });
    }
    return field;
  }
};

/// Yields the shifts with NaN wherever the two frames, laid over each other by them, do not look alike. Noise has no
/// motion, and yet some shift always fits it best.
struct DropUnseenShifts {
  using Result = ShiftField;

  /// As for `RefineFlow`, with its result.
  Frame first;
  Frame second;
  ShiftField field;
  double sigma = 6;

  struct Likeness {
    float products = 0;
    float squares = 0;

    CELLREEL_PORTABLE Likeness operator+(Likeness b) const { return {products + b.products, squares + b.squares}; }
    CELLREEL_PORTABLE Likeness operator*(float f) const { return {products * f, squares * f}; }
  };

  template <class W>
  ShiftField run(W& worker) const {
    const ShiftField result = ShiftField::over(worker, first.size(), field.spacing);
    const Size size = field.size();
    const Frame ofBlocks = worker.template allocateUnsetTable<Likeness>(static_cast<int>(size.pixels()));
    const Frame ofRows = worker.template allocateUnsetTable<Likeness>(static_cast<int>(size.pixels()));
    const View<Likeness> blocks{ofBlocks.data<Likeness>(), size};
    const View<Likeness> rows{ofRows.data<Likeness>(), size};
    const auto a = first.view<const float>();
    const auto b = second.view<const float>();
    const auto shifts = field.grid();
    const auto kept = result.grid();
    constexpr int side = RefineFlow::spacing;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int column, int row) {
      Likeness sums;
      for (int y = row * side; y < lesser((row + 1) * side, a.size.height); ++y)
        for (int x = column * side; x < lesser((column + 1) * side, a.size.width); ++x) {
          const Shift to = Shift{static_cast<float>(x), static_cast<float>(y)} + shifts(column, row);
          if (!a.size.contains(static_cast<int>(floorf(to.x + 0.5F)), static_cast<int>(floorf(to.y + 0.5F)))) continue;
          const float there = interpolate(b, to.x, to.y);
          sums = sums + Likeness{2 * a(x, y) * there, a(x, y) * a(x, y) + there * there};
        }
      blocks(column, row) = sums;
    });
    const GridBell window(greater(sigma, 10.0) / side);
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) { rows(x, y) = window.along(blocks, x, y, 1, 0); });
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      constexpr float leastLikeness = 0.4F;
      const Likeness sums = window.along(rows, x, y, 0, 1);
      kept(x, y) = sums.products > leastLikeness * sums.squares ? shifts(x, y) : Shift{NAN, NAN};
    });
    return result;
  }
};

}  // namespace cellreel::op
