#pragma once

#include "core/compute/ops/network_ops.hpp"

namespace cellreel {

/// The diameter, in pixels, that frames are scaled to give their cells.
constexpr double workingDiameter = 32;

/// What the network is to look at. The frames are on the worker's backend.
struct CellPicture {
  Frame cells;
  /// Optional: a nuclear channel.
  Frame nuclei{};
  /// The least range of grey values that counts as full contrast, so that an empty frame is not stretched.
  double leastSpan = 0;
};

/// Working pixels for each of the frame's. It is 1 where that is near enough, since resampling blurs.
double workingScaleFor(double diameter, Size size);
Size workingSizeOf(Size size, double scale);
/// From the pixels of one grid to those of a grid that has `scale` for each of them.
op::PixelMap scaledBy(double scale);

/// From a sample of pixels, so that a few wild ones change nothing.
struct GreyLevels {
  GreyLevels(Worker& worker, const Frame& frame);

  double median = 0;
  /// From the 1st to the 99.8th percentile.
  double span = 0;
  double noise = 0;
};

/// A frame at the working scale, with its median at 0 and its span near 1.
struct WorkingPlane {
  /// `frame` may be empty, which gives zeros.
  /// A volume keeps its size, and is only smoothed.
  WorkingPlane(Worker& worker, const Frame& frame, double scale, double leastSpan);

  /// It owns the pixels that `plane` points to.
  Frame reduced;
  op::NetworkPlane plane;
  /// Whether hardly anything stands out from the noise.
  bool mostlyNoise = false;
};

}  // namespace cellreel
