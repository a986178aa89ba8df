#include "core/methods/signals/resting_level.hpp"

#include <opencv2/imgproc.hpp>
#include <span>

#include "core/base/portable.hpp"
#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

/// Sums for a straight line through points.
using LineSums = cv::Vec<double, 5>;

/// Replaces each level by that of a line through the quiet values around it, if there are any.
void followQuietValues(const std::vector<float>& values, const std::vector<bool>& quiet, int window,
                       std::vector<float>& levels) {
  const auto count = static_cast<int>(values.size());
  std::vector<LineSums> upTo(count + 1);
  for (int index = 0; index < count; ++index) {
    const double x = index;
    upTo[index + 1] =
        upTo[index] + (quiet[index] ? LineSums(1, x, values[index], x * x, x * values[index]) : LineSums());
  }
  for (int index = 0; index < count; ++index) {
    const LineSums sums = upTo[lesser(count, index + window / 2 + 1)] - upTo[greater(0, index - window / 2)];
    const double points = sums[0];
    if (points < 3) continue;
    const double x = sums[1] / points;
    const double y = sums[2] / points;
    // A few values close together say little about a slope.
    const double slope = (sums[4] / points - x * y) / (sums[3] / points - x * x + std::pow(window / 40.0, 2));
    levels[index] = static_cast<float>(y + slope * (index - x));
  }
}

std::vector<float> runningLevelOf(const std::vector<float>& values, int window) {
  constexpr double smoothing = 1.5;
  constexpr double noiseLeft = 0.434;
  constexpr int rounds = 6;
  const std::vector<float> smooth = smoothedTrace(values, smoothing);
  // An opening takes away all that is shorter than the window, but lies at the bottom of the noise.
  std::vector<float> levels;
  cv::morphologyEx(smooth, levels, cv::MORPH_OPEN,
                   cv::Mat1b::ones(1, lesser(window, static_cast<int>(values.size())) | 1));
  const double noise = noiseLeft * noiseOfTrace(values);
  std::vector<float> rises(values.size());
  std::vector<bool> quiet(values.size());
  for (int round = 0; round < rounds; ++round) {
    std::ranges::transform(smooth, levels, rises.begin(), std::minus());
    const double spread = greater(noise, noiseBelowZero(rises));
    const double highest = (round == 0 ? 4 : 2.5) * spread;
    for (std::size_t index = 0; const float rise : rises) quiet[index++] = rise <= highest && rise >= -6 * spread;
    followQuietValues(values, quiet, window, levels);
  }
  return levels;
}

}  // namespace

double noiseOfTrace(const std::vector<float>& values) {
  std::vector<double> bends;
  bends.reserve(values.size());
  for (std::size_t index = 2; index < values.size(); ++index)
    bends.push_back(std::abs(values[index] - 2.0 * values[index - 1] + values[index - 2]));
  return median(std::move(bends)) / medianOfHalfNormal / std::sqrt(6);
}

double noiseBelowZero(const std::vector<float>& values) {
  std::vector<double> depths;
  for (const float value : values)
    if (value < 0) depths.push_back(-value);
  return median(std::move(depths)) / medianOfHalfNormal;
}

std::vector<float> smoothedTrace(const std::vector<float>& values, double sigma) {
  if (sigma == 0 || values.empty()) return values;
  std::vector<float> smooth;
  cv::GaussianBlur(values, smooth, {2 * static_cast<int>(std::ceil(3 * sigma)) + 1, 1}, sigma, 0, cv::BORDER_REFLECT);
  return smooth;
}

std::vector<float> restingLevelOf(const std::vector<float>& values, int window, int stimulus) {
  constexpr int fewestBefore = 5;
  if (stimulus < fewestBefore || stimulus >= std::ssize(values)) return runningLevelOf(values, window);
  const std::vector<float> before = runningLevelOf({values.begin(), values.begin() + stimulus}, window);
  const auto noise = static_cast<float>(noiseOfTrace(values));
  const float highest = before.back() + noise / 2;
  std::vector<float> capped = values;
  for (float& value : std::span(capped).subspan(stimulus)) value = lesser(value, highest + 3 * noise);
  std::vector<float> levels = runningLevelOf(capped, window);
  for (float& level : std::span(levels).subspan(stimulus)) level = lesser(level, highest);
  // A response that fills the rest of the movie would lift the frames just before it.
  std::ranges::transform(before, levels, levels.begin(),
                         [&](float own, float all) { return lesser(own + noise / 2, all); });
  return levels;
}

}  // namespace cellreel
