#pragma once

#include <vector>

namespace cellreel {

/// The standard deviation of a trace's noise from one value to the next. Slopes and sparse events do not count.
double noiseOfTrace(const std::vector<float>& values);
/// The same from how far values fall below 0, which also sees noise that lasts for several frames.
double noiseBelowZero(const std::vector<float>& values);
/// With a Gaussian, whose sigma is in values.
std::vector<float> smoothedTrace(const std::vector<float>& values, double sigma);

/// The level that a trace keeps between its events, which may fade or wander over `window` values. From the value
/// `stimulus` on it does not rise, so that a lasting response is no new baseline.
std::vector<float> restingLevelOf(const std::vector<float>& values, int window, int stimulus);

}  // namespace cellreel
