#pragma once

#include "core/jobs/session/preview_work.hpp"
#include "core/jobs/session/station.hpp"

namespace cellreel {

/// Each is called on one of the preview's threads.
struct PreviewListener {
  std::function<void(Picture)> picture;
  std::function<void(RecipeDetails)> details;
  std::function<void(Comparison)> comparison;
  /// A whole-movie pass moved on. An empty task means that it ended or was dropped.
  Progress pass;
  std::function<void(const std::string&)> failure;
};

/// Schedules the lanes behind the view. No call waits for a frame.
class Preview {
 public:
  Preview(Engines& engines, PreviewListener listener);
  Preview(const Preview&) = delete;
  Preview& operator=(const Preview&) = delete;
  ~Preview();

  void request(const PreviewRequest& request);
  void cancel();
  /// No lane has work.
  bool idle() const;

 private:
  /// What differs from the request before.
  struct Change {
    bool source = true;
    bool frame = true;
    bool recipe = true;
  };

  // The policy of each thread. These need the mutex.
  bool viewIsTooSlowFor(Change change);
  void scheduleRawFrame(const PreviewRequest& request);
  void scheduleWorkAhead(const PreviewRequest& request, Engine& engine);
  void scheduleComparison(const PreviewRequest& request, Engine& engine);
  void schedulePass(const PreviewRequest& request, const Plan& plan, Engine& engine);
  bool isLatest(const PreviewRequest& request) const { return latest_ && latest_->sequence == request.sequence; }

  void show(const PreviewRequest& request, const std::stop_token& stop);
  void showOn(Lane& lane, const PreviewRequest& request);
  /// Where the view is slow and shows only a part of the frame, that part comes first. False if the rest is no longer
  /// wanted.
  bool showGlimpse(Lane& lane, const Plan& plan, const PreviewRequest& request);
  /// The request's, unless the GPU's memory has not sufficed for its source.
  BackendChoice backendFor(const PreviewRequest& request) const;
  /// Waits a moment, and says whether the request is still the latest.
  bool staysLatest(const PreviewRequest& request, std::chrono::milliseconds moment, const std::stop_token& stop);

  Engines& engines_;
  PreviewListener listener_;

  mutable std::mutex mutex_;
  std::condition_variable_any answered_;
  std::optional<PreviewRequest> latest_;
  u64 answeredSequence_ = 0;
  /// Since when the view has been waiting for a frame.
  std::optional<std::chrono::steady_clock::time_point> behindSince_;
  double lastViewMs_ = 0;
  bool viewIsSlow_ = false;
  /// The view has shown a glimpse, and now computes what is mostly off the screen.
  bool afterAGlimpse_ = false;
  Key runningPass_;
  /// The source for which the GPU's memory did not suffice.
  std::string overflowing_;

  /// Only the view's thread uses these.
  int lastShownFrame_ = 0;
  /// The next frame of a fast playback, computed while the interface thread draws this one.
  std::optional<Evaluation> primed_;
  Stopwatch sinceComparing_;

  Station view_;
  Station raw_;
  Station ahead_;
  Station compare_;
  Station pass_;
};

}  // namespace cellreel
