#include "core/methods/noise_model.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"
#include "core/compute/slices.hpp"

namespace cellreel {
namespace {

struct NoiseSample {
  float level = 0;
  float residue = 0;
  float slope = 0;
};

/// The pixels within one band of levels.
struct Band {
  double level = 0;
  double variance = 0;
  double pixels = 0;
};

/// In rising order of level.
std::vector<NoiseSample> sampleNoise(Worker& worker, const Frame& frame, int tapsApart) {
  constexpr double mostSamples = 250'000;
  const auto stride = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(frame.size().pixels()) / mostSamples)));
  std::vector<op::Pixel> grid;
  for (int y = 0; y < frame.height(); y += stride)
    for (int x = 0; x < frame.width(); x += stride) grid.push_back({x, y});
  const auto read = [&](const Frame& of) { return worker.readTable<float>(worker.run(op::ReadPixels{of, grid})); };
  const Frame smooth = gaussianBlur(worker, frame, 2);
  const std::vector<float> levels = read(smooth);
  const std::vector<float> residues = read(worker.run(op::NoiseResidue{frame, tapsApart}));
  const std::vector<float> slopes = read(worker.run(op::Slope{smooth}));

  std::vector<NoiseSample> samples;
  for (std::size_t index = 0; index < grid.size(); ++index)
    // Clipped and filled-in areas are perfectly flat, and say nothing about noise.
    if (residues[index] > 0 || slopes[index] > 0) samples.push_back({levels[index], residues[index], slopes[index]});
  std::ranges::sort(samples, {}, &NoiseSample::level);
  return samples;
}

/// Edges and spots leave a residue too, so only the flatter half counts, and of that only the smaller residues.
Band bandOf(std::vector<NoiseSample> samples) {
  constexpr double keptShare = 0.8;
  constexpr double meanOfKeptHalfNormal = 0.5586;
  Band band{samples[samples.size() / 2].level, 0, static_cast<double>(samples.size())};
  std::ranges::stable_sort(samples, {}, &NoiseSample::slope);
  samples.resize(samples.size() / 2 + 1);
  std::ranges::sort(samples, {}, &NoiseSample::residue);
  samples.resize(static_cast<std::size_t>(std::ceil(keptShare * static_cast<double>(samples.size()))));
  double sum = 0;
  for (const NoiseSample& sample : samples) sum += sample.residue;
  band.variance = std::pow(sum / static_cast<double>(samples.size()) / meanOfKeptHalfNormal, 2);
  return band;
}

Band darkBandOf(const std::vector<NoiseSample>& samples) {
  return bandOf({samples.begin(), samples.begin() + std::ssize(samples) / 5 + 1});
}

}  // namespace

NoiseModel noiseModelOf(Worker& worker, const Frame& frame) {
  if (frame.isVolume()) return noiseModelOf(worker, sliceOf(worker, frame, tellingSliceOf(worker, frame)));
  constexpr int bandCount = 16;
  constexpr int fewestSamples = 60;
  const std::vector<NoiseSample> samples = sampleNoise(worker, frame, 1);
  const std::vector<NoiseSample> wider = sampleNoise(worker, frame, 2);
  if (samples.empty() || wider.empty()) return {};
  const Band dark = darkBandOf(samples);
  const double brightest = samples[samples.size() * 999 / 1000].level;
  NoiseModel model{dark.level, std::sqrt(dark.variance), 0};

  // Each brighter band gives a gain of its own. Structure only raises it, so a low one is the camera's.
  std::vector<std::pair<double, double>> gainsAndWeights;
  const double dimmest = dark.level + 2 * model.noise;
  const auto firstAt = [&](int band) {
    return std::ranges::lower_bound(samples, std::lerp(dimmest, brightest, 1.0 * band / bandCount), {},
                                    &NoiseSample::level);
  };
  double weights = 0;
  for (int number = 0; number < bandCount; ++number) {
    if (firstAt(number + 1) - firstAt(number) < fewestSamples) continue;
    const Band band = bandOf({firstAt(number), firstAt(number + 1)});
    const double light = band.level - dark.level;
    gainsAndWeights.emplace_back((band.variance - dark.variance) / light, band.pixels * light);
    weights += band.pixels * light;
  }
  std::ranges::sort(gainsAndWeights);
  constexpr double lowShare = 0.3;
  for (double seen = 0; const auto& [gain, weight] : gainsAndWeights) {
    model.gain = greater(0.0, gain);
    if (seen += weight; seen >= lowShare * weights) break;
  }
  // Neighbouring pixels may share their noise. The dark shows how much the close taps then miss.
  const double missed = dark.variance > 0 ? clamped(darkBandOf(wider).variance / dark.variance, 1.0, 25.0) : 1;
  model.noise *= std::sqrt(missed);
  model.gain *= missed;
  // Drawn pictures have no noise but that of rounding.
  constexpr double leastShareOfRange = 0.001;
  model.noise = greater(model.noise, leastShareOfRange * (samples.back().level - dark.level));
  return model;
}

}  // namespace cellreel
