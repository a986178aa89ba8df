#pragma once

#include "core/engine/lane.hpp"
#include "core/results/table.hpp"

namespace cellreel {

/// How lengths are written: in micrometres where the movie is calibrated.
struct Lengths {
  explicit Lengths(const MovieInfo& info)
      : perPixel(info.calibration.pixelSizeUm.value_or(1)), unit(info.calibration.pixelSizeUm ? "um" : "px") {}
  double perPixel;
  std::string unit;
};

struct FrameMeasures {
  /// One row for each cell, in the order of their labels.
  Table cells;
  /// One row.
  Table frame;
};

/// Measures the cells of a plan's result in the raw, registered pixels of every channel. Only tables leave the GPU.
class Measurer {
 public:
  /// Adds the nodes that it reads to `plan`. Throws unless the result is a mask or labels.
  Measurer(Lane& lane, Plan& plan, const Markup& markup);

  /// The tables' columns, without rows.
  const FrameMeasures& empty() const { return empty_; }
  /// The nodes whose frames `measure` takes.
  std::vector<int> targetsAt(int frame) const;
  FrameMeasures measure(int frame, std::span<const Frame> targets) const;
  /// Evaluates the frame, unless the engine remembers its measures.
  FrameMeasures measure(int frame) const;

 private:
  struct Scene;
  struct Wound {
    double area = 0;
    double length = 0;
  };

  void nameColumns();
  bool hasChannel(int channel, int frame) const { return plan_.source().with({channel, {}}).has(frame); }
  Frame includedAt(int frame) const;
  Frame includedThroughout() const;
  Wound firstWound() const;
  FrameMeasures measureLabels(int frame, std::span<const Frame> targets) const;
  void addShapes(const Scene& scene, FrameMeasures& measures) const;
  void addChannel(const Scene& scene, int channel, const Frame& values, FrameMeasures& measures) const;
  void nameByTrack(int frame, Table& cells) const;

  Lane& lane_;
  const Plan& plan_;
  Lengths lengths_;
  /// Before tracking, if that comes last, so that a corrected track leaves the measures as they are.
  int cellsNode_;
  /// Before any filter drops cells.
  int coveredNode_;
  std::vector<int> channelNodes_;
  std::shared_ptr<const Lineage> renaming_;
  Frame included_;
  /// In host memory: what is included in every frame of a registered movie.
  Frame alwaysIncluded_;
  /// The gap and the width.
  std::optional<std::pair<double, double>> ring_;
  std::optional<Wound> wound_;
  FrameMeasures empty_;
};

}  // namespace cellreel
