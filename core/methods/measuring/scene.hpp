#pragma once

#include <string>
#include <vector>

#include "core/base/point.hpp"
#include "core/compute/ops/cell_ops.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/measuring/columns.hpp"

// What measures read and write, for one measured stage in one frame.
namespace cellreel {

/// How lengths are written: in micrometres where the movie is calibrated.
struct Lengths {
  /// `step` is the side of a pixel in the movie's.
  explicit Lengths(const MovieInfo& info, double step = 1)
      : perPixel(info.calibration.resampled(step).pixelSizeUm.value_or(1)),
        aspect(info.calibration.pixelAspect),
        unit(info.calibration.pixelSizeUm ? "um" : "px"),
        timed(info.timeOf(0).has_value()) {}

  double areaPerPixel() const { return perPixel * perPixel * aspect; }
  Point of(Point pixels) const { return Point{pixels.x, pixels.y * aspect} * perPixel; }
  std::string areaUnit() const { return unit + "2"; }
  std::string speedUnit() const { return unit + (timed ? "_per_s" : "_per_frame"); }

  /// Along a row.
  double perPixel;
  /// A pixel's height over its width.
  double aspect;
  std::string unit;
  bool timed;
};

struct Scene {
  op::Cells cells;
  /// The mask of the pixels that count, or nothing for all.
  Frame included;
  /// A mask or labels: the cells before any filter dropped some.
  Frame unfiltered;
};

/// A channel's raw, registered pixels.
struct MeasuredChannel {
  int number = 0;
  Frame values;
  /// The usual level outside all cells, and its standard deviation. NaN if cells cover the frame.
  double background = NAN;
  double noise = NAN;
  /// The most that its samples can hold, and the most that they do in this frame.
  float limit = HUGE_VALF;
  float highest = HUGE_VALF;
};

struct ColumnNames {
  std::vector<std::string> cells{};
  std::vector<std::string> frame{};
  /// These stand once for each channel; see `ofChannel`.
  std::vector<std::string> cellsByChannel{};
  std::vector<std::string> frameByChannel{};
};

inline std::string ofChannel(const std::string& name, int channel) {
  return name + "_ch" + std::to_string(channel);
}

}  // namespace cellreel
