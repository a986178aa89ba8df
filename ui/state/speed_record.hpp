#pragma once

#include <deque>

#include "core/jobs/session/preview.hpp"

namespace cellreel::ui {

/// The latest times measured behind the view.
struct SpeedRecord {
  /// By stage id.
  std::map<std::pair<std::string, BackendKind>, StageTime> stages;
  std::optional<double> readMs;
  std::optional<double> uploadMs;
  /// Nothing while frames reach the screen without one.
  std::optional<double> downloadMs;
  std::optional<double> displayMs;
  std::optional<Comparison> comparison;
  /// When each recent new picture was painted, on `clock`.
  std::deque<double> paintedAtMs;
  Stopwatch clock;

  void keep(BackendKind backend, const std::vector<StageTime>& times) {
    for (const StageTime& time : times)
      if (time.ms) stages[{time.id, backend}] = time;
  }

  void keep(const RecipeDetails& details) {
    for (auto& [key, time] : stages) time.cached = time.cached || key.second == details.backend;
    keep(details.backend, details.times);
    if (details.readMs) readMs = details.readMs;
    if (details.uploadMs) uploadMs = details.uploadMs;
    if (details.fromView) downloadMs = details.downloadMs;
  }
  void keep(const Comparison& latest) {
    keep(latest.backend, latest.times);
    if (latest.uploadMs) uploadMs = latest.uploadMs;
    comparison = latest;
  }
  void forgetStages() {
    stages.clear();
    comparison.reset();
  }

  std::optional<double> msOf(const std::string& id, BackendKind backend) const {
    const auto time = stages.find({id, backend});
    return time == stages.end() ? std::nullopt : time->second.ms;
  }

  /// Nothing unless each stage that is switched on has a time.
  std::optional<double> msOf(const Recipe& recipe, BackendKind backend) const {
    double total = 0;
    for (const Stage& stage : recipe.stages)
      if (stage.enabled) total += msOf(stage.id, backend).value_or(NAN);
    return recipe.converts() || std::isnan(total) ? std::nullopt : std::optional(total);
  }

  /// Over the last second.
  double framesPerSecond() {
    std::erase_if(paintedAtMs, [now = clock.elapsedMs()](double at) { return at < now - 1000; });
    return static_cast<double>(paintedAtMs.size());
  }
};

}  // namespace cellreel::ui
