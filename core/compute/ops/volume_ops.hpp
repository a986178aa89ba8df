#pragma once

#include "core/compute/section.hpp"
#include "core/compute/worker.hpp"

// Operations across the slices of a volume.

namespace cellreel::op {

/// A frame of any type whose pixels are `rule(x, row)`. A float holds every label too.
template <class W, class Rule>
Frame filledAs(W& worker, Size size, PixelType type, const Rule& rule) {
  if (type == PixelType::U8) return filled<u8>(worker, size, rule);
  if (type == PixelType::U16) return filled<u16>(worker, size, rule);
  return type == PixelType::U32 ? filled<u32>(worker, size, rule) : filled<float>(worker, size, rule);
}

/// At a place between slices. Grey values are interpolated, and masks and labels take the nearest.
CELLREEL_PORTABLE inline float betweenSlices(const FloatView& in, int x, int y, float slice) {
  slice = clamped(slice, 0.F, static_cast<float>(in.size.depth - 1));
  if (in.type == PixelType::U8 || in.type == PixelType::U32)
    return in.slice(static_cast<int>(floorf(slice + 0.5F)))(x, y);
  const auto first = static_cast<int>(slice);
  const float own = in.slice(first)(x, y);
  const float value =
      own + (slice - static_cast<float>(first)) * (in.slice(lesser(first + 1, in.size.depth - 1))(x, y) - own);
  return in.type == PixelType::U16 ? rintf(value) : value;
}

/// How much structure a few pixels wide a row shows. Noise adds none, since the two factors share no pixel.
CELLREEL_PORTABLE inline double detailAlong(const FloatView& in, int y) {
  constexpr int apart = 4;
  double sum = 0;
  for (int x = 0; x + apart + 1 < in.size.width; ++x) {
    const double product =
        (1.0 * in(x, y) - in(x + apart, y)) * (1.0 * in.nearest(x + 1, y + 1) - in.nearest(x + apart + 1, y + 1));
    if (fabs(product) < HUGE_VAL) sum += product;
  }
  return sum;
}

/// Yields a table of doubles: the `detailAlong` of evenly spread rows, `rows` for each slice.
struct MeasureDetail {
  static constexpr int rows = 64;
  Frame volume;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateUnsetTable<double>(rows * volume.depth());
    auto* details = table.data<double>();
    const auto in = volume.floats();
    worker.forEachPixel({rows, volume.depth()}, [=] CELLREEL_PORTABLE(int row, int z) {
      details[z * rows + row] = detailAlong(in.slice(z), row * in.size.height / rows);
    });
    return table;
  }
};

/// The picture of a section, in the volume's type.
struct Reslice {
  Frame volume;
  Section section;

  template <class W>
  Frame run(W& worker) const {
    const auto in = volume.floats();
    const Axis across = section.across;
    const int index = section.index;
    const auto first = static_cast<float>(section.firstSliceAt());
    return filledAs(worker, section.size(), volume.type(), [=] CELLREEL_PORTABLE(int x, int y) {
      if (across == Axis::Z) return in.slice(index)(x, y);
      if (across == Axis::Y) return betweenSlices(in, x, index, (static_cast<float>(y) - first) / in.size.zStep);
      return betweenSlices(in, index, y, (static_cast<float>(x) - first) / in.size.zStep);
    });
  }
};

/// Each slice is read from `shift` slices deeper. Beyond the volume there are no labels, and other values repeat.
struct ShiftInDepth {
  Frame volume;
  float shift = 0;

  template <class W>
  Frame run(W& worker) const {
    const auto in = volume.floats();
    const float by = shift;
    return filledAs(worker, in.size, in.type, byVoxel(in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                      const float slice = static_cast<float>(z) + by;
                      const bool recorded = slice >= -0.5F && slice < static_cast<float>(in.size.depth) - 0.5F;
                      return recorded || in.type != PixelType::U32 ? betweenSlices(in, x, y, slice) : 0;
                    }));
  }
};

/// The least or greatest of `own`, and of `layer` from `nearest` to `farthest` slices away on either side.
struct ExtremeInDepth {
  Frame own;
  Frame layer;
  int nearest = 1;
  int farthest = 1;
  bool greatest = false;

  template <class W>
  Frame run(W& worker) const {
    const auto start = own.floats();
    const auto in = layer.floats();
    const int first = nearest;
    const int last = lesser(farthest, greater(nearest, own.depth()));
    const float sign = greatest ? 1 : -1;
    return filledAs(worker, in.size, in.type, byVoxel(in.size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                      float best = sign * start.slice(z)(x, y);
                      for (int steps = first; steps <= last; ++steps)
                        best = greater(best, greater(sign * in.slice(greater(0, z - steps))(x, y),
                                                     sign * in.slice(lesser(z + steps, in.size.depth - 1))(x, y)));
                      return sign * best;
                    }));
  }
};

/// A flat frame: the greatest value of all slices.
struct ProjectDepth {
  Frame volume;

  template <class W>
  Frame run(W& worker) const {
    const auto in = volume.floats();
    return filledAs(worker, in.size.slice(), in.type, [=] CELLREEL_PORTABLE(int x, int y) {
      float best = in(x, y);
      for (int z = 1; z < in.size.depth; ++z) best = greater(best, in.slice(z)(x, y));
      return best;
    });
  }
};

/// A box of a volume, in its type. It takes every `stride`th pixel and every `sliceStride`th slice.
struct CutBox {
  Frame volume;
  Size size;
  int left = 0;
  int top = 0;
  int firstSlice = 0;
  int stride = 1;
  int sliceStride = 1;

  template <class W>
  Frame run(W& worker) const {
    const auto in = volume.floats();
    const int corner[]{left + stride / 2, top + stride / 2, firstSlice + sliceStride / 2};
    const int across = stride;
    const int deep = sliceStride;
    return filledAs(worker, size, in.type, byVoxel(size, [=] CELLREEL_PORTABLE(int x, int y, int z) {
                      return in.slice(lesser(corner[2] + z * deep, in.size.depth - 1))
                          .nearest(corner[0] + x * across, corner[1] + y * across);
                    }));
  }
};

using VolumeOps = OpList<MeasureDetail, Reslice, ShiftInDepth, ExtremeInDepth, ProjectDepth, CutBox>;

}  // namespace cellreel::op
