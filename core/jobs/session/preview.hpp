#pragma once

#include "core/base/latest_runner.hpp"
#include "core/engine/engines.hpp"
#include "core/jobs/session/picture.hpp"

namespace cellreel {

/// A snapshot of all that the view wants. The recipe has no problem in it.
struct PreviewRequest {
  Source source;
  Recipe recipe;
  PictureSpec spec;
  /// The index of the stage being edited, or -1.
  int selected = -1;
  BackendChoice backend = BackendChoice::Auto;
  bool compare = false;
  bool playing = false;
  /// Use idle time to compute ahead.
  bool workAhead = true;
  u64 sequence = 0;
  /// Run the passes over the whole movie that the stages wait for.
  bool passes = true;
};

/// What computing a frame revealed. It may cover only the first stages.
struct ChainDetails {
  u64 sequence = 0;
  BackendKind backend = BackendKind::Cpu;
  std::vector<std::shared_ptr<const BoundStage>> stages;
  std::vector<StageTime> times;
  std::optional<double> uploadMs;
  std::optional<double> downloadMs;
  /// The selected stage's input, with the levels that the stage marks on it.
  std::shared_ptr<const Distribution> selectedInput;
  std::vector<double> marks;
  std::string selectedId{};
  /// The CPU stands in for a GPU that is short of memory.
  bool fellBack = false;
  /// False for the later stages, which are timed in the background.
  bool fromView = false;
  /// What the measured labels among the stages could be coloured by, by stage id.
  std::map<std::string, std::vector<std::string>> columns{};
  std::optional<double> readMs{};
};

/// The same frame on the backend that the view does not use.
struct Comparison {
  BackendKind backend = BackendKind::Cpu;
  std::vector<StageTime> times;
  std::optional<double> uploadMs;
  Kind kind = Kind::Grey;
  double differingShare = 0;
  double largestDifference = 0;
};

/// Each is called on one of the preview's threads.
struct PreviewListener {
  std::function<void(Picture)> picture;
  std::function<void(ChainDetails)> details;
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
  /// A thread with a lane on each engine.
  class Station {
   public:
    Station(LaneOptions options, LatestRunner::OnFailure onFailure)
        : options_(options), runner_(std::move(onFailure)) {}
    LatestRunner& runner() { return runner_; }
    bool busy() const { return runner_.busy(); }
    Lane& laneOn(Engine& engine, const std::stop_token& stop);
    /// Runs `work` and then gives back the lanes' memory, however it ends.
    void runAndRest(const std::function<void()>& work);

   private:
    LaneOptions options_;
    std::map<Engine*, Lane> lanes_;
    LatestRunner runner_;
  };

  Engine& engineFor(const PreviewRequest& request);
  void show(const PreviewRequest& request, const std::stop_token& stop);
  void showOn(Engine& engine, const PreviewRequest& request, const std::stop_token& stop);
  bool overflowsGpu(const PreviewRequest& request) const;
  /// Computes the next frame of a fast playback while the interface thread draws this one.
  void prime(Lane& lane, const Plan& plan, const PreviewRequest& request);
  /// Waits a moment, and says whether the request is still the latest.
  bool staysLatest(const PreviewRequest& request, std::chrono::milliseconds moment, const std::stop_token& stop);
  void showRaw(const PreviewRequest& request, const std::stop_token& stop);
  void workAhead(const PreviewRequest& request, Engine& engine, const std::stop_token& stop);
  void compare(const PreviewRequest& request, Engine& engine, const std::stop_token& stop);
  void startAwaitedPass(const PreviewRequest& request, const Plan& plan, Engine& engine);

  Engines& engines_;
  PreviewListener listener_;

  mutable std::mutex mutex_;
  std::condition_variable_any answered_;
  std::optional<PreviewRequest> latest_;
  u64 answeredSequence_ = 0;
  /// Since when the view has been waiting for a frame.
  std::optional<std::chrono::steady_clock::time_point> behindSince_;
  double lastViewMs_ = 0;
  Key runningPass_;
  /// The source for which the GPU's memory did not suffice.
  std::string overflowing_;

  /// Only the view's thread uses these.
  int lastShownFrame_ = 0;
  std::optional<Evaluation> primed_;
  Stopwatch sinceComparing_;

  Station view_;
  Station raw_;
  Station ahead_;
  Station compare_;
  Station pass_;
};

}  // namespace cellreel
