#pragma once

#include "core/engine/measuring/measurer.hpp"
#include "core/results/movie_tables.hpp"

namespace cellreel {

/// What is known of a recording so far. It is provisional: the stages go without their passes over the whole movie, and
/// take their "auto" values from its first frames.
struct LiveFindings {
  std::shared_ptr<const Movie> movie;
  /// How many of its frames have been analysed.
  int frames = 0;
  /// Their tables of cells have no rows.
  std::vector<MovieTables> stages;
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
  /// Returns notices: of damaged frames, which it passes over, and of why the frames cannot be analysed yet.
  std::vector<std::string> catchUp(const std::shared_ptr<const Movie>& movie,
                                   const std::function<void(int frame)>& onFrame);
  const LiveFindings& findings() const { return findings_; }

 private:
  bool continuesAs(const MovieInfo& info) const;
  void analyseNewFrames(const std::shared_ptr<const Movie>& movie, const std::function<void(int frame)>& onFrame);
  /// Marks them as bad, and returns a notice of each.
  std::vector<std::string> passOverDamagedFrames();
  void analyse(const Plan& plan, const Measurer* measurer, int frame);

  Lane lane_;
  Recipe recipe_;
  Selection selection_;
  std::optional<Source> source_;
  /// The frames before it have been looked at for damage.
  int frameProbed_ = 0;
  RunningCheck checker_;
  LiveFindings findings_;
};

}  // namespace cellreel
