#pragma once

#include "core/engine/backend_choice.hpp"
#include "core/formats/open_movie.hpp"
#include "core/jobs/follow/live_analysis.hpp"

namespace cellreel {

struct FollowRequest {
  std::string location;
  MovieOptions options;
  Recipe recipe;
  Selection selection;
  BackendChoice backend = BackendChoice::Auto;
  /// The recording has ended once nothing has been written for so long.
  double patienceS = HUGE_VAL;
};

struct FollowListener {
  /// Before the first frames are analysed, and again if the recording begins anew. It may throw.
  std::function<void(const Source& firstFrames)> onBeginning;
  /// Once for each frame after a beginning.
  std::function<void(const LiveFindings&, int frame)> onFrame;
  /// After the frames that have come.
  std::function<void(const LiveFindings&)> onCaughtUp;
  std::function<void(const std::string&)> onNotice;
};

/// Analyses each frame of a recording as it comes, and returns when that has ended.
void followRecording(Engines& engines, const FollowRequest& request, const FollowListener& listener,
                     const std::stop_token& stop);

}  // namespace cellreel
