#pragma once

#include "core/compute/ops/network_ops.hpp"

// What teaching the network aims for.
namespace cellreel::op {

/// What the network should give at one pixel.
struct Target {
  float foreground = 0;
  /// Within a cell, the unit vector to its middle. Beside one, that away from it, if a neighbour may lie there.
  float x = 0;
  float y = 0;
  /// From 0 for unknown to 1.
  float weight = 0;
};

/// The gradient of the loss that trained the network. Where the target is unknown, the earlier outputs stand for it.
struct FindLossGradient {
  using Result = Tensor;
  Tensor outputs;
  Tensor earlierOutputs;
  /// A table of Target, one for each pixel of the images below each other.
  Frame targets;
  float unknownWeight = 0;

  template <class W>
  Tensor run(W& worker) const {
    Tensor result = allocateTensor(worker, outputs.count, outputs.size, outputs.channels);
    const TensorOn<W> now(outputs);
    const TensorOn<W> before(earlierOutputs);
    const TensorOn<W> out(result);
    const View<const Target> wanted{targets.data<const Target>(),
                                    {2 * outputs.size.width, 2 * outputs.size.height * outputs.count}};
    const float otherwise = unknownWeight;
    worker.forEachPixel(wanted.size, [=] CELLREEL_PORTABLE(int x, int y) {
      // Foreground is compared as a probability, and weighs more than the vectors.
      const auto read = [&](const TensorOn<W>& tensor, int plane) {
        const float value = tensor.inPlane(plane, x, y);
        return plane == Foreground ? 4 / (1 + expf(-value)) : value;
      };
      Target target = wanted(x, y);
      const bool inNeighbour = target.foreground == 0 && read(before, Foreground) > 2 &&
                               target.x * read(before, VectorX) + target.y * read(before, VectorY) > 0;
      if (inNeighbour) target.weight = 0;
      const float length = fullVector * target.foreground;
      const float known[]{4 * target.foreground, length * target.x, length * target.y, read(before, 3)};
      CELLREEL_UNROLL
      for (int plane = 0; plane < 4; ++plane) {
        const float own = read(now, plane);
        out.inPlane(plane, x, y) = clamped(
            target.weight * (own - known[plane]) + otherwise * (1 - target.weight) * (own - read(before, plane)), -20.F,
            20.F);
      }
    });
    return result;
  }
};

using LossOps = OpList<FindLossGradient>;

}  // namespace cellreel::op
