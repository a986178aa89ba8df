#include "core/stages/phase_contrast.hpp"

#include "core/frame/histogram.hpp"
#include "core/ops/evidence_ops.hpp"
#include "core/ops/filter_ops.hpp"
#include "core/ops/pixel_ops.hpp"
#include "core/stages/blur.hpp"
#include "core/stages/tune.hpp"

namespace cellreel::stages {
namespace {

/// How far each pixel lies below the median of about four cells' widths around it.
Frame belowBackground(Worker& worker, const Frame& input, double diameterPx) {
  constexpr int medianRadius = 10;
  const int factor = greater(1, static_cast<int>(std::lround(tune("bg", 2) * diameterPx / medianRadius)));
  const Frame coarse = worker.run(op::Median{{worker.run(op::Shrink{input, factor})}, medianRadius});
  return worker.run(op::Combine{enlarged(worker, gaussianBlur(worker, coarse, 2), factor, input.size()), input});
}

}  // namespace

double phaseContrastOf(Worker& worker, const Frame& input, double diameterPx) {
  // An empty field must not have its noise raised to the contrast of cells.
  const double leastTimesNoise = tune("ln", 8);
  const Frame distance = worker.run(op::Absolute{belowBackground(worker, input, diameterPx)});
  return greater(histogramOf(worker, distance).quantile(0.95), leastTimesNoise * noiseOf(worker, input));
}

Frame phaseScoreOf(Worker& worker, const Frame& input, double diameterPx, double contrast) {
  const auto blur = [&](const Frame& frame, double share) { return wideBlur(worker, frame, share * diameterPx); };
  const Frame dark = worker.run(
      op::Combine{belowBackground(worker, input, diameterPx), {}, static_cast<float>(contrast > 0 ? 1 / contrast : 0)});
  const Frame smooth = blur(dark, tune("s", 0.014));
  const Frame nearby = worker.run(op::Combine{
      blur(worker.run(op::Multiply{smooth, smooth}), tune("n", 0.046)), {}, 1, static_cast<float>(tune("e", 0.55))});
  const Frame darkness = worker.run(op::Divide{smooth, worker.run(op::SquareRoot{nearby})});
  const Frame grain =
      worker.run(op::Absolute{worker.run(op::Combine{blur(dark, tune("f1", 0.014)), blur(dark, tune("f2", 0.04))})});
  return worker.run(op::PhaseScore{darkness, blur(darkness, tune("w", 0.12)), blur(grain, tune("g", 0.031)),
                                   static_cast<float>(tune("ww", 0.2)), static_cast<float>(tune("tw", 1.5)),
                                   static_cast<float>(tune("th", 0.064))});
}

}  // namespace cellreel::stages
