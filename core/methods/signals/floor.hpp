#pragma once

#include <optional>

#include "core/methods/signals/smooth_field.hpp"

namespace cellreel {

/// The darkest smooth level that many places of a frame share. It is the background, unless cells cover everything.
struct Floor {
  /// It is flat, and stands apart from what is brighter. The dimmest cytoplasm of a sheet is neither.
  bool isPlain() const;
  /// It is plain; or far brighter bodies stand on it; or it is more even, or nearer to `dark`, than cytoplasm would be.
  bool isBackground(double dark) const;

  SmoothField field;
  /// Of the blocks that lie on it: their mean, and the noise of one of their pixels.
  double level = 0;
  double noise = 0;
  /// How far they scatter around it, and how far noise alone would make them.
  double spread = 0;
  double spreadOfNoise = 0;
  /// Of all blocks: the shares that lie on it and just above it, their median, and their 90th percentile.
  double share = 0;
  double shareJustAbove = 0;
  double typical = 0;
  double bright = 0;
};

/// From the samples of a frame of this size; nothing if they hold next to no pixels.
std::optional<Floor> floorOf(std::span<const op::BlockSample> blocks, Size size);
/// Among the pixels under `mask`, which may be empty.
std::optional<Floor> floorOf(Worker& worker, const Frame& frame, const Frame& mask = {});

/// The level of no light, or nothing if the frame does not tell. Noise grows with the light, and would vanish there.
std::optional<double> cameraOffsetOf(Worker& worker, const Frame& frame);

}  // namespace cellreel
