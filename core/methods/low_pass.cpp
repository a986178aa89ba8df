#include "core/methods/low_pass.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace cellreel {
namespace {

std::vector<double> summingToOne(std::vector<double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace

std::vector<double> windowedSinc(int period) {
  using std::numbers::pi;
  std::vector<double> weights(2 * period + 1);
  for (int away = -period; away <= period; ++away) {
    const double phase = 2 * pi * away / period;
    weights[period + away] = (away == 0 ? 1 : std::sin(phase) / phase) * (0.54 + 0.46 * std::cos(phase / 2));
  }
  return summingToOne(weights);
}

std::vector<double> butterworthBothWays(int period) {
  using std::numbers::sqrt2;
  // By the bilinear transform. The response to one impulse has faded to 1e-4 after two periods.
  const double k = std::tan(std::numbers::pi / period);
  const double gain = 1 / (1 + sqrt2 * k + k * k);
  const int reach = 2 * period + 2;
  std::vector<double> response(4 * reach);
  for (int time = 0; time < std::ssize(response); ++time) {
    if (time < 3) response[time] = gain * k * k * (time == 1 ? 2 : 1);
    if (time > 0) response[time] -= gain * 2 * (k * k - 1) * response[time - 1];
    if (time > 1) response[time] -= gain * (1 - sqrt2 * k + k * k) * response[time - 2];
  }
  std::vector<double> weights(2 * reach + 1);
  for (int away = 0; away <= reach; ++away)
    weights[reach - away] = weights[reach + away] =
        std::inner_product(response.begin() + away, response.end(), response.begin(), 0.0);
  return summingToOne(weights);
}

std::vector<double> waveletApproximation(int period) {
  // One level of the transform and of its inverse together.
  const std::vector<double> level{-1, 0, 9, 16, 9, 0, -1};
  const int levels = std::max(1, static_cast<int>(std::lround(std::log2(period))) - 1);
  std::vector<double> weights{1};
  for (int gap = 1; gap < 1 << levels; gap *= 2) {
    std::vector<double> wider(weights.size() + (level.size() - 1) * gap);
    for (std::size_t index = 0; index < weights.size(); ++index)
      for (std::size_t tap = 0; tap < level.size(); ++tap) wider[index + tap * gap] += weights[index] * level[tap];
    weights = summingToOne(wider);
  }
  return weights;
}

std::vector<double> foldedAtTheEnds(const std::vector<double>& weights, int frame, int frameCount) {
  const int first = frame - static_cast<int>(weights.size()) / 2;
  const int last = frameCount - 1;
  std::vector<double> folded(weights.size());
  for (int index = 0; index < std::ssize(weights); ++index) {
    int time = last == 0 ? 0 : first + index;
    double weight = weights[index];
    while (time < 0 || time > last) {
      const int end = time < 0 ? 0 : last;
      folded[end - first] += 2 * weight;
      time = 2 * end - time;
      weight = -weight;
    }
    folded[time - first] += weight;
  }
  return folded;
}

}  // namespace cellreel
