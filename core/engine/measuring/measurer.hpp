#pragma once

#include "core/engine/lane.hpp"
#include "core/engine/measuring/measured_area.hpp"
#include "core/engine/measuring/stage_tables.hpp"
#include "core/methods/measuring/intensities.hpp"

namespace cellreel {

/// One entry for each measured stage.
using FrameTables = std::vector<StageTables>;

/// Measures the cells of a plan's measured stages in the raw, registered pixels of every channel. Only tables leave the
/// GPU.
class Measurer {
 public:
  /// Throws unless each measured stage gives a mask or labels.
  Measurer(Worker& worker, const Plan& plan);
  /// The same for chosen stages and channels, and without the confluence, which takes a look at every frame.
  Measurer(const Plan& plan, const std::vector<int>& stages, const std::vector<int>& channels);

  const std::vector<Subject>& subjects() const { return subjects_; }
  /// The tables' columns, without rows.
  const FrameTables& empty() const { return empty_; }

  std::vector<int> allTargets() const;
  /// The nodes whose frames `measure` takes: all but the channels that the frame lacks.
  std::vector<int> targetsAt(int frame) const;
  FrameTables measure(Worker& worker, int frame, std::span<const Frame> targets) const;
  /// Evaluates the frame, unless the engine remembers its measures.
  FrameTables measure(Lane& lane, int frame) const;
  /// Stands for all that the measures depend on, besides the targets and the tracks.
  Key key() const;

 private:
  using FramesByNode = std::map<int, Frame>;

  /// Before `renameByTrack`.
  FrameTables measureLabels(Worker& worker, int frame, std::span<const Frame> targets) const;
  Scene sceneOf(Worker& worker, const Subject& subject, int frame, const FramesByNode& frames,
                const Frame& included) const;
  std::vector<AssayRun> startAssays(Worker& worker, const Subject& subject, int frame, const Scene& scene,
                                    const FramesByNode& frames) const;
  std::vector<ChannelSurvey> surveyChannels(Worker& worker, const FramesByNode& frames, const Frame& bare) const;
  FrameTables renameByTrack(int frame, FrameTables tables) const;

  std::vector<Subject> subjects_;
  /// By channel.
  std::map<int, int> channelNodes_;
  Plan plan_;
  Lengths lengths_;
  MeasuredArea area_;
  FrameTables empty_;
};

}  // namespace cellreel
