#pragma once

#include <string>
#include <vector>

#include "core/base/column.hpp"
#include "core/base/point.hpp"
#include "core/compute/ops/cell_ops.hpp"
#include "core/formats/movie.hpp"
#include "core/methods/measuring/columns.hpp"
#include "core/methods/signals/background.hpp"

// What measures read and write, for one measured stage in one frame.
namespace cellreel {

/// How lengths are written: in micrometres where the movie is calibrated.
struct Lengths {
  /// `step` is the side of a pixel in the movie's.
  explicit Lengths(const MovieInfo& info, double step = 1)
      : perPixel(info.calibration.resampled(step).pixelSizeUm.value_or(1)),
        aspect(info.calibration.pixelAspect),
        moviePixel(1 / step),
        zStep(info.isVolume ? info.calibration.zStepInPixels().value_or(1) / step : 0),
        unit(info.calibration.pixelSizeUm ? "um" : "px"),
        sign(info.calibration.pixelSizeUm ? "µm" : "px"),
        timed(info.timeOf(0).has_value()) {}

  double areaPerPixel() const { return perPixel * perPixel * aspect; }
  Point of(Point pixels) const { return Point{pixels.x, pixels.y * aspect, pixels.z} * perPixel; }
  std::string areaUnit() const { return unit + "2"; }
  bool ofVolumes() const { return zStep > 0; }
  /// A cell's size is its area, or in a volume its volume.
  double sizePerPixel() const { return ofVolumes() ? areaPerPixel() * perPixel * zStep : areaPerPixel(); }
  Column size(const std::string& prefix = {}, const std::string& before = {}, const std::string& after = {}) const {
    if (!ofVolumes()) return area(prefix + "area", before + "area" + after);
    return {prefix + "volume_" + unit + "3", before + "volume" + after, {sign + "³"}};
  }

  /// Columns whose names are `stem` and the unit.
  Column length(const std::string& stem, const std::string& title, ColumnKind kind = ColumnKind::Measure) const {
    return {stem + "_" + unit, title, {sign}, kind};
  }
  Column area(const std::string& stem, const std::string& title) const {
    return {stem + "_" + areaUnit(), title, {sign + "²"}};
  }
  Column speed(const std::string& stem, const std::string& title) const {
    return {stem + "_" + unit + (timed ? "_per_s" : "_per_frame"), title, ColumnUnit::rate(sign, timed)};
  }
  Column duration(const std::string& stem, const std::string& title, ColumnKind kind = ColumnKind::Measure) const {
    return {stem + (timed ? "_s" : "_frames"), title, ColumnUnit::duration(timed), kind};
  }

  /// Along a row.
  double perPixel;
  /// A pixel's height over its width.
  double aspect;
  /// The width of the movie's own pixels, in these.
  double moviePixel;
  /// In these pixels; 0 for flat frames.
  double zStep;
  /// As names have it, and as people read it.
  std::string unit;
  std::string sign;
  bool timed;
};

struct Scene {
  op::Cells cells;
  /// The mask of the pixels that count, or nothing for all.
  Frame included;
  /// A mask or labels: the cells before any filter dropped some.
  Frame unfiltered;
};

/// What a table calls the pixels that it measures: "ch0", or the id of a grey stage.
struct IntensityName {
  std::string ending;
  /// For people; nothing for a movie's only channel.
  std::string title{};

  std::string of(const std::string& column) const { return column + "_" + ending; }
};

/// A channel's registered pixels, or a grey stage's result.
struct MeasuredChannel {
  IntensityName name;
  /// Nothing for a stage.
  std::optional<int> number;
  /// As recorded, and after the stages that correct the channel. These are one frame where none does.
  Frame values;
  Frame corrected;
  /// That of `corrected`.
  Background background{};
  /// The most that its samples can hold, and the most that they do in this frame.
  float limit = HUGE_VALF;
  float highest = HUGE_VALF;
  /// The cells' medians and deviations, which cost as much as all the rest.
  bool wantsSpreads = true;

  bool isCorrected() const { return corrected.data() != values.data(); }
};

struct ColumnLists {
  std::vector<Column> cells{};
  std::vector<Column> frame{};
  /// These stand once for each channel; see `IntensityName`.
  std::vector<Column> cellsByChannel{};
  std::vector<Column> frameByChannel{};
  std::vector<Column> tracks{};
};

/// The first columns of every table over time.
inline Column frameColumn() {
  return {"frame", "frame", {}, ColumnKind::Identifier};
}
inline Column timeColumn() {
  return {"time_s", "time", ColumnUnit::duration(true), ColumnKind::Identifier};
}

inline std::string ofChannel(const std::string& name, int channel) {
  return name + "_ch" + std::to_string(channel);
}

}  // namespace cellreel
