#pragma once

#include "core/results/field_of_view.hpp"
#include "core/results/stage_tables.hpp"

namespace cellreel {

/// One entry for each measured stage.
using FrameTables = std::vector<StageTables>;

/// Measures the cells of a plan's measured stages in the raw, registered pixels of every channel. Only tables leave the
/// GPU.
class Measurer {
 public:
  /// Adds the nodes that it reads to `plan`. Throws unless each measured stage gives a mask or labels.
  Measurer(Lane& lane, Plan& plan);

  const std::vector<Subject>& subjects() const { return subjects_; }
  /// The tables' columns, without rows.
  const FrameTables& empty() const { return empty_; }

  /// The nodes whose frames `measure` takes.
  std::vector<int> targetsAt(int frame) const;
  FrameTables measure(int frame, std::span<const Frame> targets) const;
  /// Evaluates the frame, unless the engine remembers its measures.
  FrameTables measure(int frame) const;

 private:
  using FramesByNode = std::map<int, Frame>;

  /// Before `renameByTrack`.
  FrameTables measureLabels(int frame, std::span<const Frame> targets) const;
  Scene sceneOf(const Subject& subject, int frame, const FramesByNode& frames, const Frame& included) const;
  std::vector<AssayRun> startAssays(const Subject& subject, const Scene& scene, const FramesByNode& frames) const;
  std::vector<MeasuredChannel> surveyChannels(const FramesByNode& frames, const Frame& bare) const;
  FrameTables renameByTrack(int frame, FrameTables tables) const;

  Lane& lane_;
  const Plan& plan_;
  Lengths lengths_;
  FieldOfView field_;
  std::vector<Subject> subjects_;
  std::vector<int> channelNodes_;
  FrameTables empty_;
};

}  // namespace cellreel
