#pragma once

#include <utility>

#include "core/compute/ops/tensor_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"

// From a frame to the input of the network that finds cells, and from its output to labels.
namespace cellreel::op {

/// The planes of the network's output. The vector points to the cell's middle.
enum OutputPlane { Foreground, VectorX, VectorY };
/// Of a vector that the network is sure of.
constexpr float fullVector = 5;

/// Two rows of ordered keys, from places that depend only on the frame's size.
struct SampleScattered {
  /// A bend is the size of the second difference between pixels two apart.
  enum Row { Values, Bends };

  Frame input;
  int count = 1;

  template <class W>
  Frame run(W& worker) const {
    Frame result = worker.allocate({count, 2}, PixelType::U32);
    const auto keys = result.view<u32>();
    const auto in = input.stacked().floats();
    worker.forEachPixel({count, 1}, [=] CELLREEL_PORTABLE(int index, int) {
      const u64 bits = mixBits(index + 1);
      const auto x = static_cast<int>(static_cast<u32>(bits >> 32U) % in.size.width);
      const auto y = static_cast<int>(static_cast<u32>(bits) % in.size.height);
      keys(index, Values) = orderedKey(in(x, y));
      keys(index, Bends) = orderedKey(fabsf((in.nearest(x - 2, y) - in(x, y)) + (in.nearest(x + 2, y) - in(x, y))));
    });
    return result;
  }
};

/// A frame as the network sees it, at its working scale.
struct NetworkPlane {
  /// Without data, the plane is 0.
  FloatView frame;
  PixelMap toFrame;
  float centre = 0;
  /// 0 for a frame that is curved already.
  float gain = 0;

  CELLREEL_PORTABLE float at(float x, float y) const {
    if (frame.data == nullptr) return 0;
    const float raw = interpolate(frame, toFrame.mapX(x, y), toFrame.mapY(x, y));
    return gain == 0 ? raw : curved(raw);
  }
  CELLREEL_PORTABLE float curved(float raw) const {
    // The curve, asinh, keeps a few very bright cells within the range that the network knows.
    const float value = (raw - centre) * gain;
    const float size = lesser(fabsf(value), 1e3F);
    return copysignf(logf(size + sqrtf(size * size + 1)), value);
  }
};

/// A rectangle of pixels.
struct Box {
  int left = 0;
  int top = 0;
  Size size;
};

/// The network's input for a box of the planes. Its sides are even.
struct ToBlocks {
  using Result = Tensor;
  NetworkPlane first;
  NetworkPlane second;
  Box box;
  /// How many images lie below each other in the box.
  int count = 1;

  template <class W>
  Tensor run(W& worker) const {
    Tensor result = allocateTensor(worker, count, {box.size.width / 2, box.size.height / 2 / count}, 16);
    const TensorOn<W> out(result);
    const NetworkPlane cells = first;
    const NetworkPlane nuclei = second;
    const Box from = box;
    worker.forEachPixel({box.size.width / 2, box.size.height / 2}, [=] CELLREEL_PORTABLE(int x, int y) {
      Eight<typename W::TensorNumber> block;
      Eight<typename W::TensorNumber> spare;
      CELLREEL_UNROLL
      for (int tap = 0; tap < 4; ++tap) {
        const int column = from.left + 2 * x + tap % 2;
        const int row = from.top + 2 * y + tap / 2;
        block.at[tap] = cells.at(static_cast<float>(column), static_cast<float>(row));
        block.at[4 + tap] = nuclei.at(static_cast<float>(column), static_cast<float>(row));
        spare.at[tap] = spare.at[4 + tap] = 0.F;
      }
      out.eights(2 * x, y) = block;
      out.eights(2 * x + 1, y) = spare;
    });
    return result;
  }
};

/// Floats: one plane, whole.
struct ReadPlane {
  NetworkPlane plane;
  Size size;

  template <class W>
  Frame run(W& worker) const {
    const NetworkPlane in = plane;
    return filled<float>(worker, size, [=] CELLREEL_PORTABLE(int x, int y) {
      return in.at(static_cast<float>(x), static_cast<float>(y));
    });
  }
};

/// One plane of the network's output, as a frame to interpolate.
template <class W>
struct OutputView {
  OutputView(const Tensor& outputs, OutputPlane which, Size used) : tensor(outputs), plane(which), size(used) {}

  CELLREEL_PORTABLE float operator()(int x, int y) const { return tensor.inPlane(plane, x, y); }

  TensorOn<W> tensor;
  int plane;
  Size size;
};

/// For each pixel, where following the vectors leads, as y × 65536 + x.
struct FollowVectors {
  Tensor outputs;
  /// The part of the outputs that lies within the frame.
  Size size;

  template <class W>
  Frame run(W& worker) const {
    Frame ends = worker.allocate(size, PixelType::U32);
    const OutputView<W> across(outputs, VectorX, size);
    const OutputView<W> down(outputs, VectorY, size);
    worker.fill(ends.view<u32>(), [=] CELLREEL_PORTABLE(int column, int row) {
      auto x = static_cast<float>(column);
      auto y = static_cast<float>(row);
      for (int step = 0; step < 4; ++step) {
        const float dx = across(column, row);
        const float dy = down(column, row);
        const float squared = dx * dx + dy * dy;
        // Weights that overflow give no number, and no step.
        const bool leadsOn = squared > 0.01F && squared < HUGE_VALF;
        if (!leadsOn) break;
        const float length = sqrtf(squared);
        x = clamped(x + dx / greater(length, 1.F), 0.F, static_cast<float>(across.size.width - 1));
        y = clamped(y + dy / greater(length, 1.F), 0.F, static_cast<float>(across.size.height - 1));
        column = static_cast<int>(rintf(x));
        row = static_cast<int>(rintf(y));
      }
      return static_cast<u32>(row) << 16U | static_cast<u32>(column);
    });
    // Each round takes three more jumps of the round before, so the paths grow to 256 steps.
    for (int round = 0; round < 3; ++round) {
      const Frame before = std::exchange(ends, worker.allocate(size, PixelType::U32));
      const auto jumps = before.view<const u32>();
      worker.fill(ends.view<u32>(), [=] CELLREEL_PORTABLE(int x, int y) {
        u32 place = jumps(x, y);
        // Most pixels are background, and stay where they are.
        for (int jump = 0; jump < 3 && place != (static_cast<u32>(y) << 16U | static_cast<u32>(x)); ++jump)
          place = jumps(static_cast<int>(place & 0xFFFFU), static_cast<int>(place >> 16U));
        return place;
      });
    }
    return ends;
  }
};

/// What the tiles of one frame add up to.
struct Sinks {
  /// U32, of the frame's size: 0 for background, or 1 + the index in `reached` of the place that the pixel leads to.
  Frame ofPixels;
  /// U16, of the frame's size: the length of the vector, up to `fullConfidence`.
  Frame confidence;
  /// U32, at half the working scale: 1 where some pixel leads. It starts as zeros.
  Frame reached;

  static constexpr float fullConfidence = 1000;
};

/// Fills the box of the frame that one tile is responsible for.
struct CollectSinks {
  Tensor outputs;
  /// From FollowVectors.
  Frame ends;
  /// At the working scale.
  Box tile;
  /// In the frame's pixels.
  Box owned;
  /// From the frame to the whole working scale.
  PixelMap toWorking;
  float leastForeground = 0;
  Sinks sinks;

  template <class W>
  Frame run(W& worker) const {
    const OutputView<W> foreground(outputs, Foreground, ends.size());
    const OutputView<W> across(outputs, VectorX, ends.size());
    const OutputView<W> down(outputs, VectorY, ends.size());
    const auto leadsTo = ends.view<const u32>();
    const auto sink = sinks.ofPixels.view<u32>();
    const auto confidence = sinks.confidence.view<u16>();
    const auto reached = sinks.reached.view<u32>();
    const PixelMap map = toWorking;
    const Box own = owned;
    const Box at = tile;
    const float least = leastForeground;
    const bool isUnscaled = map.isIdentity();
    worker.forEachPixel(own.size, [=] CELLREEL_PORTABLE(int column, int row) {
      column += own.left;
      row += own.top;
      sink(column, row) = 0;
      const float x = map.mapX(static_cast<float>(column), 0) - static_cast<float>(at.left);
      const float y = map.mapY(0, static_cast<float>(row)) - static_cast<float>(at.top);
      const auto valueIn = [&](const OutputView<W>& plane) {
        return isUnscaled ? plane(column - at.left, row - at.top) : interpolate(plane, x, y);
      };
      if (!(valueIn(foreground) > least)) return;
      const float dx = valueIn(across);
      const float dy = valueIn(down);
      const float length = sqrtf(dx * dx + dy * dy);
      if (!(length < HUGE_VALF)) return;
      // A first step from the exact place keeps the borders of large cells smooth.
      const u32 end = leadsTo.nearest(static_cast<int>(rintf(x + dx / greater(length, 0.1F))),
                                      static_cast<int>(rintf(y + dy / greater(length, 0.1F))));
      u32& mark = reached((at.left + static_cast<int>(end & 0xFFFFU)) / 2, (at.top + static_cast<int>(end >> 16U)) / 2);
      if (loadShared(mark) == 0) storeShared(mark, 1);
      sink(column, row) = static_cast<u32>(&mark - reached.data) + 1;
      confidence(column, row) = static_cast<u16>(Sinks::fullConfidence * lesser(length / fullVector, 1.F));
    });
    return sinks.ofPixels;
  }
};

/// Turns `Sinks::ofPixels`, in place, into the labels that `groups` has at those places.
struct LabelBySink {
  Frame sinks;
  Frame groups;

  template <class W>
  Frame run(W& worker) const {
    const auto sink = sinks.view<u32>();
    const auto* labels = groups.data<const u32>();
    worker.forEachPixel(sink.size, [=] CELLREEL_PORTABLE(int x, int y) {
      if (sink(x, y) != 0) sink(x, y) = labels[sink(x, y) - 1];
    });
    return sinks;
  }
};

using NetworkOps = OpList<SampleScattered, ToBlocks, ReadPlane, FollowVectors, CollectSinks, LabelBySink>;

}  // namespace cellreel::op
