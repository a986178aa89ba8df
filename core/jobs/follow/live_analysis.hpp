#pragma once

#include "core/engine/measuring/measurer.hpp"

namespace cellreel {

/// What is known of a recording so far. It is provisional: the stages go without their passes over the whole movie, and
/// take their "auto" values from its first frames.
struct LiveFindings {
  struct Measured {
    std::string id;
    std::vector<Rate> rates;
    /// The table of cells has no rows.
    StageTables tables;
  };

  /// How many frames have been analysed.
  int frames = 0;
  std::vector<Measured> stages;
  MovieCheck check;

  /// For a fault that this frame has and the one before it has not.
  std::vector<std::string> warningsAt(int frame) const;
};

/// Checks and measures each new frame of a recording, at a cost that does not grow with the recording.
class LiveAnalysis {
 public:
  LiveAnalysis(Engine& engine, Recipe recipe, Selection selection, const std::stop_token& stop);

  /// Takes the recording as it now is, and calls `onFrame` after each frame. A filter over time leaves the last few for
  /// a later call. While the recording is short, each call starts again from its first frame.
  /// Returns why the frames cannot be analysed yet, or nothing: a later channel or frame may mend that.
  std::string catchUp(const std::shared_ptr<const Movie>& movie, const std::function<void(int frame)>& onFrame);
  const LiveFindings& findings() const { return findings_; }

 private:
  bool continuesAs(const MovieInfo& info) const;
  void analyseNewFrames(const std::shared_ptr<const Movie>& movie, const std::function<void(int frame)>& onFrame);
  void analyse(const Plan& plan, const Measurer* measurer, int frame);

  Lane lane_;
  Recipe recipe_;
  Selection selection_;
  std::optional<Source> source_;
  RunningCheck checker_;
  LiveFindings findings_;
};

}  // namespace cellreel
