#pragma once

#include "core/base/on_exit.hpp"
#include "core/engine/lane.hpp"
#include "core/engine/measuring/measured_area.hpp"
#include "core/engine/measuring/stage_tables.hpp"
#include "core/methods/measuring/intensities.hpp"

namespace cellreel {

/// One entry for each measured stage.
using FrameTables = std::vector<StageTables>;

/// How the background is taken throughout a movie.
struct BackgroundRules {
  /// By `IntensityName::ending`.
  std::map<std::string, BackgroundRule> rules{};
  Key key{};
  /// Keeps the fit of each frame.
  Cache* floors = nullptr;
};

/// Measures the cells of a plan's measured stages in the registered pixels of every channel. Only tables leave the GPU.
class Measurer {
 public:
  /// Throws unless each measured stage gives a mask or labels. It looks for the background in a few frames: by
  /// default in those that "auto" values come from.
  Measurer(Lane& lane, const Plan& plan, std::vector<int> sampleFrames = {});
  /// For chosen stages and pixels, by default all. It has no confluence, which takes a look at every frame, and needs
  /// `setBackgrounds` before it measures.
  Measurer(const Plan& plan, std::vector<int> stages, const std::function<bool(const MeasuredPixels&)>& wanted = {});

  void setBackgrounds(BackgroundRules rules) { backgrounds_ = std::move(rules); }
  /// The columns of medians and deviations then stay blank.
  void skipSpreads() { wantsSpreads_ = false; }
  std::vector<std::string> notices() const;

  /// Those that were asked for, and the tables' columns without rows.
  std::span<const Subject> subjects() const { return std::span(subjects_).first(listed_); }
  std::span<const StageTables> empty() const { return std::span(empty_).first(listed_); }
  const std::vector<MeasuredPixels>& pixels() const { return pixels_; }

  std::vector<int> allTargets() const { return targetsWith(pixels_); }
  /// The nodes whose frames `measure` takes: all but the channels that the frame lacks.
  std::vector<int> targetsAt(int frame) const { return targetsWith(pixelsAt(frame)); }
  FrameTables measure(Worker& worker, int frame, std::span<const Frame> targets) const;
  /// Evaluates the frame, unless the engine remembers its measures.
  FrameTables measure(Lane& lane, int frame) const;
  /// Stands for all that the measures depend on, besides the targets, the tracks and the backgrounds.
  Key key() const;
  /// The same with the targets in one frame.
  Key keyAt(int frame) const;

  /// One frame's cells, before any of them is measured.
  struct Look {
    std::map<int, Frame> byNode{};
    /// By subject, for those that the frame has.
    std::map<std::size_t, Scene> scenes{};
    std::map<std::size_t, std::vector<AssayRun>> runs{};
    /// The pixels outside all of them; nothing for all pixels.
    Frame bare{};
    /// Last, since the worker must be done with the frames of its helpers before they go.
    std::shared_ptr<OnExit> finishing{};
  };
  Look lookAt(Worker& worker, int frame, std::span<const Frame> targets) const;

 private:
  /// What is measured only once for cells that are the same in all frames.
  struct HeldCells {
    Scene scene;
    Table outlines;
    double confluence = 0;
  };
  struct Memory {
    std::mutex mutex;
    std::map<std::size_t, std::shared_ptr<const HeldCells>> bySubject;
  };

  std::vector<MeasuredPixels> pixelsAt(int frame) const;
  std::vector<int> targetsWith(const std::vector<MeasuredPixels>& pixels) const;
  std::shared_ptr<const HeldCells> heldCellsOf(std::size_t subject) const;
  Scene sceneOf(Worker& worker, const Subject& subject, int frame, const Look& look, const Frame& included) const;
  std::vector<ChannelSurvey> surveyChannels(Worker& worker, int frame, const Look& look) const;
  void takeUsual(Worker& worker, std::size_t subject, const Look& look, std::vector<ChannelSurvey>& surveys,
                 Columns& columns) const;
  void runAssays(Look& look, const std::vector<MeasuredChannel>& channels, std::vector<Columns>& columns) const;
  /// Before `renameByTrack`.
  FrameTables measureLabels(Worker& worker, int frame, std::span<const Frame> targets) const;
  FrameTables renameByTrack(int frame, FrameTables tables) const;

  /// Those that were asked for come first, and then the parts that their assays read.
  std::vector<Subject> subjects_;
  std::size_t listed_;
  FrameTables empty_;
  std::vector<MeasuredPixels> pixels_;
  BackgroundRules backgrounds_;
  bool wantsSpreads_ = true;
  Plan plan_;
  Lengths lengths_;
  MeasuredArea area_;
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
};

}  // namespace cellreel
