#include "core/stages/phase_contrast.hpp"

#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/evidence_ops.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/texture.hpp"

namespace cellreel::stages {
namespace {

/// How far each pixel lies below the median of about four cells' widths around it.
Frame belowBackground(Worker& worker, const Frame& input, double diameterPx) {
  constexpr int medianRadius = 10;
  const int factor = greater(1, static_cast<int>(std::lround(2 * diameterPx / medianRadius)));
  const Frame coarse = worker.run(op::Median{{worker.run(op::Shrink{input, factor})}, medianRadius});
  return worker.run(op::Combine{enlarged(worker, gaussianBlur(worker, coarse, 2), factor, input.size()), input});
}

}  // namespace

double phaseContrastOf(Worker& worker, const Frame& input, double diameterPx) {
  // An empty field must not have its noise raised to the contrast of cells.
  constexpr double leastTimesNoise = 4;
  const Frame distance = worker.run(op::Absolute{belowBackground(worker, input, diameterPx)});
  const double noise = greater(noiseOf(worker, input), TextureLevels(worker, input, 1).noise(false));
  return greater(histogramOf(worker, distance).quantile(0.95), leastTimesNoise * noise);
}

Frame phaseScoreOf(Worker& worker, const Frame& input, double diameterPx, double contrast) {
  // Sigmas, in cell diameters.
  constexpr double noiseSigma = 0.014;
  constexpr double nearbySigma = 0.046;
  constexpr double fineGrainSigma = 0.01;
  constexpr double coarseGrainSigma = 0.04;
  constexpr double textureSigma = 0.031;
  constexpr double bodySigma = 0.12;
  // Keeps faint background from being raised to the darkness of a cell.
  constexpr float leastEnergy = 0.55F;
  constexpr double mostGain = 1e12;  // squares stay finite
  constexpr float bodyWeight = 0.2F;
  constexpr float textureWeight = 1.5F;
  constexpr float halfTexture = 0.064F;

  const auto blur = [&](const Frame& frame, double share) { return wideBlur(worker, frame, share * diameterPx); };
  const Frame dark = worker.run(op::Combine{belowBackground(worker, input, diameterPx),
                                            {},
                                            static_cast<float>(contrast > 0 ? lesser(1 / contrast, mostGain) : 0)});
  const Frame smooth = blur(dark, noiseSigma);
  const Frame nearby =
      worker.run(op::Combine{blur(worker.run(op::Multiply{smooth, smooth}), nearbySigma), {}, 1, leastEnergy});
  const Frame darkness = worker.run(op::Divide{smooth, worker.run(op::SquareRoot{nearby})});
  const Frame grain =
      worker.run(op::Absolute{worker.run(op::Combine{blur(dark, fineGrainSigma), blur(dark, coarseGrainSigma)})});
  return worker.run(op::PhaseScore{darkness, blur(darkness, bodySigma), blur(grain, textureSigma), bodyWeight,
                                   textureWeight, halfTexture});
}

}  // namespace cellreel::stages
