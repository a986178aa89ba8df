#pragma once

#include "core/compute/ops/warp_ops.hpp"

// Smooth fields of displacements, which are held on a grid that is coarser than the pixels.
namespace cellreel::op {

struct Shift {
  float x = 0;
  float y = 0;

  CELLREEL_PORTABLE Shift operator+(Shift other) const { return {x + other.x, y + other.y}; }
  CELLREEL_PORTABLE Shift operator*(float factor) const { return {x * factor, y * factor}; }
};

struct ShiftView {
  View<const Shift> grid;
  float spacing = 1;

  /// Bilinear, at a place in pixels. Beyond the grid, its edge repeats.
  CELLREEL_PORTABLE Shift at(float x, float y) const {
    const float perPixel = 1 / spacing;
    x = clamped((x + 0.5F) * perPixel - 0.5F, 0.F, static_cast<float>(grid.size.width - 1));
    y = clamped((y + 0.5F) * perPixel - 0.5F, 0.F, static_cast<float>(grid.size.height - 1));
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const int right = lesser(left + 1, grid.size.width - 1);
    const int bottom = lesser(top + 1, grid.size.height - 1);
    const float across = x - static_cast<float>(left);
    const float down = y - static_cast<float>(top);
    return (grid(left, top) * (1 - across) + grid(right, top) * across) * (1 - down) +
           (grid(left, bottom) * (1 - across) + grid(right, bottom) * across) * down;
  }
  /// The place in pixels of a column or row of the grid.
  CELLREEL_PORTABLE float placeOf(int index) const { return (static_cast<float>(index) + 0.5F) * spacing - 0.5F; }
};

/// One shift for each square of `spacing` pixels.
struct ShiftField {
  /// Floats: x and y in turn.
  Frame values;
  int spacing = 1;

  /// Its values are not set.
  static ShiftField over(Worker& worker, Size pixels, int spacing) {
    return {worker.allocate({2 * divideUp(pixels.width, spacing), divideUp(pixels.height, spacing)}, PixelType::F32),
            spacing};
  }
  Size size() const { return {values.width() / 2, values.height()}; }
  View<Shift> grid() const { return {values.data<Shift>(), size()}; }
  ShiftView view() const { return {{values.data<const Shift>(), size()}, static_cast<float>(spacing)}; }
};

/// The shifts of `first`, and from where they lead those of `second`, if that is given.
struct ChainShifts {
  using Result = ShiftField;
  ShiftField first;
  ShiftField second;
  Size pixels;
  int spacing = 1;

  template <class W>
  ShiftField run(W& worker) const {
    ShiftField result = ShiftField::over(worker, pixels, spacing);
    const auto out = result.grid();
    const ShiftView own = result.view();
    const ShiftView a = first.view();
    const ShiftView b = second.view();
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int column, int row) {
      const float x = own.placeOf(column);
      const float y = own.placeOf(row);
      const Shift shift = a.at(x, y);
      out(column, row) = b.grid.data != nullptr ? shift + b.at(x + shift.x, y + shift.y) : shift;
    });
    return result;
  }
};

/// As `Warp` for grey frames, and as `WarpToNearest` for others: each pixel is read from where its shift leads.
struct WarpByShifts {
  Frame input;
  ShiftField field;

  template <class W>
  Frame run(W& worker) const {
    const Kind kind = input.kind();
    Frame result = worker.allocate(input.size(), kind == Kind::Grey ? PixelType::F32 : input.type());
    const auto in = input.floats();
    const ShiftView shifts = field.view();
    const auto grey = result.view<float>();
    const auto labels = result.view<u32>();
    const auto mask = result.view<u8>();
    worker.forEachPixel(in.size, [=] CELLREEL_PORTABLE(int column, int row) {
      const Shift own{static_cast<float>(column), static_cast<float>(row)};
      const Shift from = own + shifts.at(own.x, own.y);
      const auto x = static_cast<int>(floorf(from.x + 0.5F));
      const auto y = static_cast<int>(floorf(from.y + 0.5F));
      if (kind == Kind::Grey) grey(column, row) = interpolate(in, from.x, from.y);
      if (kind == Kind::Mask) mask(column, row) = static_cast<u8>(in.nearest(x, y));
      if (kind == Kind::Labels) labels(column, row) = in.size.contains(x, y) ? static_cast<u32>(in(x, y)) : 0;
    });
    return result;
  }
};

enum class ShiftTrait { Length, X, Y, Divergence, Curl };

/// Floats: one trait of the field at every pixel, and 0 where the field is NaN.
struct ReadShifts {
  ShiftField field;
  Size size;
  ShiftTrait trait = ShiftTrait::Length;

  /// The change for each pixel along an axis. At the grid's edge it is taken from farther in.
  CELLREEL_PORTABLE static Shift slopeOf(const ShiftView& shifts, float x, float y, bool alongX) {
    const int last = (alongX ? shifts.grid.size.width : shifts.grid.size.height) - 1;
    const float high = lesser((alongX ? x : y) + shifts.spacing, shifts.placeOf(last));
    const float low = greater((alongX ? x : y) - shifts.spacing, shifts.placeOf(0));
    const Shift rise =
        alongX ? shifts.at(high, y) + shifts.at(low, y) * -1 : shifts.at(x, high) + shifts.at(x, low) * -1;
    return rise * (1 / greater(high - low, 1e-3F));
  }

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(size, PixelType::F32);
    const auto out = result.view<float>();
    const ShiftView shifts = field.view();
    const ShiftTrait wanted = trait;
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int column, int row) {
      const auto x = static_cast<float>(column);
      const auto y = static_cast<float>(row);
      float value = 0;
      if (wanted == ShiftTrait::Divergence || wanted == ShiftTrait::Curl) {
        const Shift across = slopeOf(shifts, x, y, true);
        const Shift down = slopeOf(shifts, x, y, false);
        value = wanted == ShiftTrait::Divergence ? across.x + down.y : across.y - down.x;
      } else if (const Shift shift = shifts.at(x, y); wanted == ShiftTrait::Length) {
        value = sqrtf(shift.x * shift.x + shift.y * shift.y);
      } else {
        value = wanted == ShiftTrait::X ? shift.x : shift.y;
      }
      out(column, row) = fabsf(value) < HUGE_VALF ? value : 0;
    });
    return result;
  }
};

using ShiftOps = OpList<ChainShifts, WarpByShifts, ReadShifts>;

}  // namespace cellreel::op
