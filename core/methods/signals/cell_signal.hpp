#pragma once

#include "core/methods/signals/activity.hpp"

namespace cellreel {

/// One cell's trace over its resting level, with the noise that its events must stand out from.
class CellSignal {
 public:
  /// The settings must outlive it.
  CellSignal(const Trace& trace, const ActivitySettings& settings);

  /// With its peaks, but nothing that depends on the other cells.
  CellActivity activity() const;

 private:
  /// How far noise moves each value once the trace is smoothed so much.
  std::vector<float> noiseAfter(const std::vector<float>& smooth, double sigma) const;
  std::vector<Peak> peaksAboveNoise(double sigma) const;

  const Trace& trace_;
  const ActivitySettings& settings_;
  /// The values before the first stimulus, or at the start.
  int resting_;
  /// By value: the level that ΔF is divided by, and ΔF itself.
  std::vector<float> levels_;
  std::vector<float> rises_;
  std::vector<float> changes_;
  double noise_;
  bool isDarkAtRest_ = false;
};

/// So many standard deviations are reached by the noise of about one trace in a thousand.
double noisesForAnEvent(int values);
/// The share of white noise that smoothing leaves.
double noiseLeftAfter(double sigma);
/// That of a place between the values of a trace.
double timeAt(const Trace& trace, const std::vector<double>& times, double index);
/// The first frame at or after a time.
int frameFrom(const std::vector<double>& times, double time);

}  // namespace cellreel
