#pragma once

#include "core/engine/blocks.hpp"
#include "core/engine/engine.hpp"
#include "core/engine/frames_ahead.hpp"
#include "core/engine/plan.hpp"
#include "core/engine/shared_window.hpp"

namespace cellreel {

enum class CachePolicy {
  ReadAndWrite,
  ReadOnly,
  /// It writes only what `keepForNextPass` keeps.
  BeforeAnotherPass,
  Bypass
};

struct LaneOptions {
  Priority priority = Priority::Interactive;
  CachePolicy cache = CachePolicy::ReadAndWrite;
  /// The lane gives way: it runs only while a second working set like its own would still fit.
  bool optional = false;
};

struct StageTime {
  std::string id;
  /// For one frame, all repeats together. Nothing if it has never run.
  std::optional<double> ms;
  /// The time is from an earlier run.
  bool cached = false;
};

struct Evaluation {
  /// One for each target, finished, in the backend's memory.
  std::vector<Frame> frames;
  /// One for each stage of the plan that is switched on.
  std::vector<StageTime> stages;
  /// For one frame of each source; nothing where none was read.
  std::optional<double> readMs;
  std::optional<double> uploadMs;
  /// How many frames of nodes were computed or read.
  int computed = 0;
};

/// What a node's stage is given, without the user's regions. `frameOf` takes a node and a frame.
StageRun runOfNode(Worker& worker, const Plan& plan, const Node& node, int frame,
                   const std::function<Frame(int, int)>& frameOf);

/// The evaluator. One thread uses a lane at a time; preview, export and benchmarks differ only in their options.
class Lane {
 public:
  explicit Lane(Engine& engine, LaneOptions options = {});
  /// For a pass over a whole movie, which gives way to the view and leaves its cache as it is.
  static Lane inBackground(Engine& engine, const std::stop_token& stop);
  /// A lane for work on the side, with the same worker and its own temporal window.
  Lane branch() const;
  /// A branch that goes through all frames in order, before another pass does.
  Lane branchForAnalysis() const;
  /// A lane with the same options and a worker of its own, for another thread.
  Lane twin(int threads) const;

  Engine& engine() const { return engine_; }
  Worker& worker() const { return *worker_; }
  Priority priority() const { return options_.priority; }
  /// Either may be null.
  void setFramesAhead(std::shared_ptr<FramesAhead> ahead) { ahead_ = std::move(ahead); }
  void setMeter(std::shared_ptr<PaceMeter> meter) { meter_ = std::move(meter); }
  void shareWindow(std::shared_ptr<SharedWindow> window) { sharedWindow_ = std::move(window); }
  bool readsAhead() const { return ahead_ != nullptr; }

  /// Returns what `work` does, and counts its time toward the pace of the lane's pass.
  auto timed(Activity activity, const auto& work) const {
    const Stopwatch clock;
    auto result = work();
    if (meter_) meter_->add(activity, clock.elapsedMs(), clock.elapsedMs());
    return result;
  }

  /// Throws a MemoryError unless the working set fits. `evaluate` calls it too.
  void reserve(const Plan& plan, const std::vector<int>& targets);
  Evaluation evaluate(const Plan& plan, const std::vector<int>& targets, int frame);
  Frame frameOf(const Plan& plan, int node, int frame) { return evaluate(plan, {node}, frame).frames.front(); }
  /// The input and named frames with which a stage first runs.
  StageRun runOf(const Plan& plan, int stage, int frame);
  /// Gives back the temporal window and the reservations.
  void rest();

 private:
  /// The frames of each node that one evaluation uses; empty until computed.
  using Needs = std::vector<std::map<int, Frame>>;
  struct Step {
    int node = 0;
    int frame = 0;
    int startMark = 0;
    int endMark = 0;
    double readMs = 0;
  };

  Lane(Engine& engine, LaneOptions options, std::shared_ptr<Worker> worker);
  Evaluation attempt(const Plan& plan, const std::vector<int>& targets, int frame);
  void keepWindow(const Plan& plan, const std::vector<int>& reaches, int frame);
  Frame findReady(const Node& node, int frame);
  /// With a `turn`, it leaves out the frames that other lanes make.
  Needs gather(const Plan& plan, const std::vector<int>& targets, int frame, std::optional<SharedWindow::Turn>& turn);
  /// The frames of a source that are not there yet.
  std::map<int, ReadFrame> read(const Source& source, const std::map<int, Frame>& needed);
  void compute(const Plan& plan, Needs& needs, int node, std::vector<Step>& steps);
  Frame runStage(const Plan& plan, const Needs& needs, int node, int frame);
  void keep(const Plan& plan, const Needs& needs, const std::vector<Step>& steps);
  void time(const Plan& plan, const std::vector<Step>& steps, Evaluation& evaluation);

  Engine& engine_;
  LaneOptions options_;
  std::shared_ptr<Worker> worker_;
  std::shared_ptr<Arena> readers_;
  std::shared_ptr<FramesAhead> ahead_;
  std::shared_ptr<PaceMeter> meter_;
  /// Entries of the cache that queued work reads.
  std::vector<std::shared_ptr<const void>> borrowed_;
  /// Frames that the next frame in order reads again, and those that are held.
  std::map<Key, Frame> window_;
  std::shared_ptr<SharedWindow> sharedWindow_;
  /// For the plan that is reserved, unless it fits whole.
  std::optional<Blocks> blocks_;
  std::size_t reservedBytes_ = 0;
  std::vector<Cache::Reservation> reservations_;
};

}  // namespace cellreel
