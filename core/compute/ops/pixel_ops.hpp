#pragma once

#include <stdexcept>

#include <cmath>

#include "core/compute/worker.hpp"

// Operations on single pixels. Lambdas capture local copies: device code cannot follow `this`.
namespace cellreel::op {

template <class W, class In, class T>
void padInto(W& worker, In in, View<T> out, int margin) {
  if (in.size.isVolume()) throw std::logic_error("A filter for slices was given a volume.");
  if (W::isGpu) {
    worker.fill(out, [=] CELLREEL_PORTABLE(int x, int y) { return in.nearest(x - margin, y - margin); });
    return;
  }
  // Clamping a column would keep the CPU from vectorising.
  worker.forEachPixel({in.size.width, out.size.height}, [=] CELLREEL_PORTABLE(int x, int y) {
    out(x + margin, y) = in(x, clamped(y - margin, 0, in.size.height - 1));
  });
  worker.forEachPixel({2 * margin, out.size.height}, [=] CELLREEL_PORTABLE(int x, int y) {
    const int column = x < margin ? x : x + in.size.width;
    out(column, y) = in.nearest(column - margin, y - margin);
  });
}

/// Adds `margin` repeated pixels on each side, and gives floats. It lets later loops run without border tests.
struct PadAsFloat {
  Frame input;
  int margin = 0;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate(input.size().padded(margin), PixelType::F32);
    padInto(worker, input.floats(), result.view<float>(), margin);
    return result;
  }
};

/// The same for a grey frame or mask that keeps its type.
struct Pad {
  Frame input;
  int margin = 0;

  template <class W>
  Frame run(W& worker) const {
    if (input.type() == PixelType::F32) return worker.run(PadAsFloat{input, margin});
    Frame result = worker.allocate(input.size().padded(margin), input.type());
    if (input.type() == PixelType::U16)
      padInto(worker, input.view<const u16>(), result.view<u16>(), margin);
    else
      padInto(worker, input.view<const u8>(), result.view<u8>(), margin);
    return result;
  }
};

/// a × b, as floats.
struct Multiply {
  Frame a;
  Frame b;

  template <class W>
  Frame run(W& worker) const {
    const auto left = a.view<const float>();
    const auto right = b.view<const float>();
    return filled<float>(worker, a.size(), [=] CELLREEL_PORTABLE(int x, int y) { return left(x, y) * right(x, y); });
  }
};

/// The square root of floats, and 0 for those below 0.
struct SquareRoot {
  Frame input;

  template <class W>
  Frame run(W& worker) const {
    const auto in = input.view<const float>();
    return filled<float>(worker, input.size(),
                         [=] CELLREEL_PORTABLE(int x, int y) { return sqrtf(greater(in(x, y), 0.F)); });
  }
};

/// a / b as floats, and 0 where b is 0.
struct Divide {
  Frame a;
  Frame b;

  template <class W>
  Frame run(W& worker) const {
    const auto above = a.view<const float>();
    const auto below = b.view<const float>();
    return filled<float>(worker, a.size(), [=] CELLREEL_PORTABLE(int x, int y) {
      return above(x, y) / (below(x, y) != 0 ? below(x, y) : HUGE_VALF);
    });
  }
};

/// (a - b) × gain + offset, as floats. Without `b`, a × gain + offset.
struct Combine {
  Frame a;
  Frame b;
  float gain = 1;
  float offset = 0;

  template <class W>
  Frame run(W& worker) const {
    const auto left = a.floats();
    const auto right = b.floats();
    const float scale = gain;
    const float shift = offset;
    if (!b)
      return filled<float>(worker, a.size(),
                           [=] CELLREEL_PORTABLE(int x, int y) { return left(x, y) * scale + shift; });
    return filled<float>(worker, a.size(),
                         [=] CELLREEL_PORTABLE(int x, int y) { return (left(x, y) - right(x, y)) * scale + shift; });
  }
};

/// Rounds and clamps to an integer type; a mask is on wherever the value is above 0.
struct Convert {
  Frame input;
  PixelType type = PixelType::U16;

  template <class W>
  Frame run(W& worker) const {
    if (input.type() == type) return input;
    if (type == PixelType::F32) return worker.run(Combine{input, {}});
    const auto in = input.floats();
    if (type == PixelType::U8)
      return filled<u8>(worker, in.size, [=] CELLREEL_PORTABLE(int x, int y) { return in(x, y) > 0 ? maskOn : 0; });
    if (type == PixelType::U16)
      return filled<u16>(worker, in.size, [=] CELLREEL_PORTABLE(int x, int y) {
        return static_cast<u16>(rintf(clamped(in(x, y), 0.F, 65535.F)));
      });
    return filled<u32>(worker, in.size, [=] CELLREEL_PORTABLE(int x, int y) {
      return static_cast<u32>(rintf(clamped(in(x, y), 0.F, 2e9F)));
    });
  }
};

/// The mean of a run of frames. It sums differences from the middle one, which keeps a camera offset out of the sum.
struct MeanOverTime {
  std::vector<Frame> frames;

  template <class W>
  Frame run(W& worker) const {
    const Frame& middle = frames[frames.size() / 2];
    if (frames.size() == 1) return worker.run(Convert{middle, PixelType::F32});
    const Frame base = worker.run(Convert{middle, PixelType::F32});
    Frame result = worker.allocate(middle.size(), PixelType::F32);
    worker.clear(result);
    const auto centre = base.view<const float>();
    const auto sum = result.view<float>();
    for (const Frame& frame : frames) {
      if (&frame == &middle) continue;
      const auto in = frame.floats();
      worker.forEachPixel(sum.size, [=] CELLREEL_PORTABLE(int x, int y) { sum(x, y) += in(x, y) - centre(x, y); });
    }
    const auto count = static_cast<float>(frames.size());
    worker.forEachPixel(sum.size,
                        [=] CELLREEL_PORTABLE(int x, int y) { sum(x, y) = centre(x, y) + sum(x, y) / count; });
    return result;
  }
};

/// Shrinks by a whole factor: grey values by the mean of each block, masks and labels by its middle pixel.
struct Shrink {
  Frame input;
  int factor = 2;

  template <class W>
  Frame run(W& worker) const {
    const int n = factor;
    const Size size{divideUp(input.width(), n), divideUp(input.height(), n)};
    Frame result = worker.allocate(size, input.kind() == Kind::Grey ? PixelType::F32 : input.type());
    const auto in = input.floats();
    const auto inLabels = input.view<const u32>();
    const auto grey = result.view<float>();
    const auto mask = result.view<u8>();
    const auto labels = result.view<u32>();
    const Kind kind = input.kind();
    worker.forEachPixel(size, [=] CELLREEL_PORTABLE(int x, int y) {
      const float centre = in.nearest(x * n + n / 2, y * n + n / 2);
      if (kind == Kind::Mask) mask(x, y) = static_cast<u8>(centre);
      if (kind == Kind::Labels) labels(x, y) = inLabels.nearest(x * n + n / 2, y * n + n / 2);
      if (kind != Kind::Grey) return;
      float sum = 0;
      for (int dy = 0; dy < n; ++dy)
        for (int dx = 0; dx < n; ++dx) sum += in.nearest(x * n + dx, y * n + dy) - centre;
      grey(x, y) = centre + sum / static_cast<float>(n * n);
    });
    return result;
  }
};

/// The size of the residue that noise leaves at each pixel, scaled so that white noise keeps its standard deviation.
/// Slopes and straight edges cancel.
struct NoiseResidue {
  Frame input;
  /// Of the taps. Earlier smoothing correlates neighbours, but closer taps see less of small objects.
  int apart = 2;

  template <class W>
  Frame run(W& worker) const {
    const Frame padded = worker.run(PadAsFloat{input, apart});
    Frame result = worker.allocate(input.size(), PixelType::F32);
    const auto in = padded.view<const float>();
    const auto out = result.view<float>();
    const int step = apart;
    worker.forEachPixel(out.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const auto bend = [&](int row) {
        return (in(x, row) - in(x + step, row)) + (in(x + 2 * step, row) - in(x + step, row));
      };
      out(x, y) = fabsf(bend(y) - 2 * bend(y + step) + bend(y + 2 * step)) / 6;
    });
    return result;
  }
};

/// Yields a table of doubles that add up to the mean of a(x, y) × b(x + dx, y + dy).
struct MeanProduct {
  Frame a;
  Frame b;
  int dx = 0;
  int dy = 0;

  template <class W>
  Frame run(W& worker) const {
    constexpr int rowsPerSum = 128;
    const Size parts{a.width(), divideUp(a.size().rows(), rowsPerSum)};
    Frame table = worker.template allocateTable<double>(static_cast<int>(parts.pixels()));
    const View<double> sums{table.data<double>(), parts};
    const auto left = a.stacked().floats();
    const auto right = b.stacked().floats();
    const int across = dx;
    const int down = dy;
    worker.forEachPixel(parts, [=] CELLREEL_PORTABLE(int x, int part) {
      double sum = 0;
      for (int y = part * rowsPerSum; y < lesser((part + 1) * rowsPerSum, left.size.height); ++y)
        sum += static_cast<double>(left(x, y)) * right.nearest(x + across, y + down);
      sums(x, part) = sum / static_cast<double>(left.size.pixels());
    });
    return table;
  }
};

struct Disagreement {
  u32 pixels = 0;
  u32 largestKey = 0;  // an orderedKey, or 0 if no pixel differs
};

/// Yields a table of one Disagreement. Labels are compared by their borders, since one extra cell renumbers the rest.
struct Compare {
  Frame a;
  Frame b;

  template <class W>
  Frame run(W& worker) const {
    Frame table = worker.template allocateTable<Disagreement>(1);
    auto* found = table.data<Disagreement>();
    const auto left = a.stacked().floats();
    const auto right = b.stacked().floats();
    const bool labels = a.kind() == Kind::Labels;
    worker.forEachPixel(left.size, [=] CELLREEL_PORTABLE(int x, int y) {
      const auto trait = [&](const FloatView& in) {
        if (!labels || in(x, y) == 0) return in(x, y);
        return 1.F + (in(x, y) == in.nearest(x + 1, y) ? 1.F : 0.F) + (in(x, y) == in.nearest(x, y + 1) ? 2.F : 0.F);
      };
      const float gap = fabsf(trait(left) - trait(right));
      if (gap == 0) return;
      addAtomically(&found->pixels, 1U);
      raiseAtomically(&found->largestKey, orderedKey(gap));
    });
    return table;
  }
};

using PixelOps = OpList<PadAsFloat, Pad, Multiply, SquareRoot, Divide, Combine, Convert, MeanOverTime, Shrink,
                        NoiseResidue, MeanProduct, Compare>;

}  // namespace cellreel::op
