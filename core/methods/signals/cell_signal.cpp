#include "core/methods/signals/cell_signal.hpp"

#include <numbers>

#include "core/base/statistics.hpp"
#include "core/methods/signals/peaks.hpp"
#include "core/methods/signals/resting_level.hpp"

namespace cellreel {
namespace {

/// `values` are those of the trace, or the same smoothed.
Peak peakAt(const Summit& summit, const std::vector<float>& values, const Trace& trace,
            const std::vector<double>& times) {
  const double top = values[summit.index];
  // Its bases lie at the bottom of the noise, below the baseline.
  const double height = top > 0 ? lesser(summit.prominence, top) : summit.prominence;
  const auto before = [&](double share) {
    return timeAt(trace, times, summit.leftAt(values, top - (1 - share) * height));
  };
  const auto after = [&](double share) {
    return timeAt(trace, times, summit.rightAt(values, top - (1 - share) * height));
  };
  return {.frame = trace.frames[summit.index],
          .amplitude = top,
          .prominence = summit.prominence,
          .width = after(0.5) - before(0.5),
          .rise = before(0.9) - before(0.1),
          .decay = after(1 / std::numbers::e) - after(1)};
}

}  // namespace

double noisesForAnEvent(int values) {
  return std::sqrt(2 * std::log(greater(values, 20))) + 1.6;
}

double noiseLeftAfter(double sigma) {
  return sigma == 0 ? 1 : 1 / std::sqrt(2 * std::sqrt(std::numbers::pi) * sigma);
}

double timeAt(const Trace& trace, const std::vector<double>& times, double index) {
  const auto before = static_cast<int>(index);
  return std::lerp(times[trace.frames[before]], times[trace.frames[lesser(before + 1, trace.size() - 1)]],
                   index - before);
}

int frameFrom(const std::vector<double>& times, double time) {
  // A typed time and a recorded one may differ in their last digits.
  return static_cast<int>(std::ranges::lower_bound(times, time - 1e-6 * std::abs(time)) - times.begin());
}

CellSignal::CellSignal(const Trace& trace, const ActivitySettings& settings)
    : trace_(trace),
      settings_(settings),
      resting_(settings.stimuli.empty() ? 0 : trace.indexFrom(frameFrom(settings.times, settings.stimuli.front()))),
      rises_(trace.values),
      changes_(trace.values.size()),
      noise_(noiseOfTrace(trace.values)) {
  if (settings.window) {
    levels_ = restingLevelOf(trace.values, *settings.window, resting_);
    resting_ = trace.size();
  } else {
    if (resting_ == 0) resting_ = clamped(trace.size() / 10, lesser(3, trace.size()), trace.size());
    levels_.assign(trace.size(), static_cast<float>(median({rises_.begin(), rises_.begin() + resting_})));
  }
  std::ranges::transform(rises_, levels_, rises_.begin(), std::minus());
  // Even a drawn trace has been rounded.
  noise_ = std::max({noise_, 1e-4 * std::abs(std::ranges::max(trace.values)), 1e-30});
  const auto faintest = static_cast<float>(3 * noise_);
  isDarkAtRest_ = levels_[levels_.size() / 2] < faintest;
  for (float& level : levels_) level = greater(level, faintest);
  std::ranges::transform(rises_, levels_, changes_.begin(), std::divides());
}

std::vector<float> CellSignal::noiseAfter(const std::vector<float>& smooth, double sigma) const {
  const double noise =
      greater(noiseLeftAfter(sigma) * noise_, noiseBelowZero({smooth.begin(), smooth.begin() + resting_}));
  // Before it has faded, a cell has more light, and with that more noise.
  const double usualLevel = levels_[levels_.size() / 2];
  std::vector<float> noises(levels_.size());
  std::ranges::transform(levels_, noises.begin(),
                         [&](float level) { return noise * std::sqrt(greater(1.0, level / usualLevel)); });
  return noises;
}

std::vector<Peak> CellSignal::peaksAboveNoise(double sigma) const {
  const std::vector<float> smooth = smoothedTrace(rises_, sigma);
  const std::vector<float> changes = smoothedTrace(changes_, sigma);
  const std::vector<float> noises = noiseAfter(smooth, sigma);
  const double least = noisesForAnEvent(trace_.size());
  std::vector<Peak> peaks;
  for (Summit summit : summitsOf(smooth, least * std::ranges::min(noises))) {
    const int index = summit.index;
    // A prominence is the difference of two values, and on top of another event both are noisier.
    const double base = greater(0.0, (smooth[index] - summit.prominence) / levels_[index]);
    const double spread = noises[index] * std::sqrt(2 * (1 + base));
    if (smooth[index] < least * noises[index] || summit.prominence < least * spread) continue;
    summit.prominence /= levels_[index];
    peaks.push_back(peakAt(summit, changes, trace_, settings_.times));
  }
  return peaks;
}

CellActivity CellSignal::activity() const {
  CellActivity cell{.change = {trace_.frames, changes_},
                    .noise = noiseAfter(rises_, 0)[levels_.size() / 2] / levels_[levels_.size() / 2],
                    .isDarkAtRest = isDarkAtRest_};
  if (settings_.prominence) {
    for (const Summit& summit : summitsOf(changes_, -HUGE_VAL))
      if (summit.prominence >= *settings_.prominence)
        cell.peaks.push_back(peakAt(summit, changes_, trace_, settings_.times));
    return cell;
  }
  // Faint and slow events show only once the trace is smoothed, and close ones only before.
  for (const double sigma : {0.0, 1.0, 2.0, 4.0})
    if (std::vector<Peak> peaks = peaksAboveNoise(sigma); peaks.size() > cell.peaks.size())
      cell.peaks = std::move(peaks);
  return cell;
}

}  // namespace cellreel
