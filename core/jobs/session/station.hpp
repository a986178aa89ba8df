#pragma once

#include "core/base/latest_runner.hpp"
#include "core/base/on_exit.hpp"
#include "core/engine/lane.hpp"

namespace cellreel {

/// A thread with a lane on each engine.
class Station {
 public:
  Station(LaneOptions options, LatestRunner::OnFailure onFailure) : options_(options), runner_(std::move(onFailure)) {}

  LatestRunner& runner() { return runner_; }
  bool busy() const { return runner_.busy(); }
  /// For its own thread.
  Lane& laneOn(Engine& engine, const std::stop_token& stop) {
    Lane& lane = lanes_.try_emplace(&engine, engine, options_).first->second;
    lane.worker().setStopToken(stop);
    return lane;
  }
  /// Submits a job that gives back the lanes' memory, however it ends.
  void submitAndRest(const LatestRunner::Job& job) {
    runner_.submit([this, job](const std::stop_token& stop) {
      const OnExit resting([this] {
        for (auto& [engine, lane] : lanes_) lane.rest();
      });
      job(stop);
    });
  }

 private:
  LaneOptions options_;
  std::map<Engine*, Lane> lanes_;
  LatestRunner runner_;
};

}  // namespace cellreel
