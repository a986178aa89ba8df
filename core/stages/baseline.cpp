#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/tap_ops.hpp"
#include "core/methods/low_pass.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// Nothing for the mean and the median.
std::vector<double> lowPassOf(const Arguments& given) {
  // The mean over the window halves about the same wave.
  const int period = 3 * given.integer("window");
  if (given.is("method", "fir")) return windowedSinc(period);
  if (given.is("method", "iir")) return butterworthBothWays(period);
  return given.is("method", "wavelet") ? waveletApproximation(period) : std::vector<double>();
}

TimeWindow windowOfBaseline(const Arguments& given) {
  const std::vector<double> weights = lowPassOf(given);
  return {weights.empty() ? given.integer("window") : static_cast<int>(weights.size()) / 2, 1, weights.empty()};
}

Frame aboveLowPass(const StageRun& run, const std::vector<double>& weights) {
  std::vector<op::Tap> taps;
  for (std::size_t index = 0; const double weight : foldedAtTheEnds(weights, run.frame, run.frameCount))
    if (const Frame& frame = run.window[index++]; weight != 0)
      taps.push_back({frame, 0, 0, static_cast<float>(-weight)});
  return run(op::Blend{taps, run.input()});
}

Frame subtractBaseline(const StageRun& run) {
  const Arguments& given = run.arguments;
  const auto relative = [&](const Frame& change, const Frame& baseline) {
    return run(op::Divide{change, run(op::Combine{baseline, {}, 1, static_cast<float>(-given.number("background"))})});
  };
  if (const std::vector<double> weights = lowPassOf(given); !weights.empty()) {
    const Frame change = aboveLowPass(run, weights);
    return given.flag("dff") ? relative(change, run(op::Combine{run.input(), change})) : change;
  }
  const Frame baseline =
      given.is("method", "mean") ? run(op::MeanOverTime{run.window}) : run(op::Median{run.window, 0});
  const Frame change = run(op::Combine{run.input(), baseline});
  return given.is("method", "dff") ? relative(change, baseline) : change;
}

}  // namespace

std::vector<StageType> baselineStages() {
  return {{.name = "subtract_baseline",
           .title = "Subtract baseline",
           .family = "Time",
           .help = "Keeps what changes: it removes dirt, steady glow and slow wander, or gives ΔF/F.",
           .definition = "Each pixel less its own mean or median over the nearby frames. The method `dff` divides the "
                         "difference from the median by the median less `background`, and is 0 where that is 0. `fir`, "
                         "`iir` and `wavelet` take a low-pass filter for the baseline, which shifts nothing and halves "
                         "a wave of 3 × `window` frames; see [baselines](signals.md#baselines).",
           .accepts = {Kind::Grey},
           .output = PixelType::F32,
           .parameters = {Parameter::choice("method", {"mean", "median", "dff", "fir", "iir", "wavelet"},
                                            "What the baseline is."),
                          Parameter::integer("window", 10, 1, 100, Unit::Frames,
                                             "Frames to each side. Briefer events than this are kept."),
                          Parameter::flag("dff", false, "Divide by the baseline less the background, for ΔF/F.")
                              .called("as ΔF/F")
                              .onlyWhen("method", {"fir", "iir", "wavelet"}),
                          Parameter::number("background", 0.0, -anyGrey, anyGrey, Unit::Grey,
                                            "The camera's offset, for ΔF/F.")
                              .onlyWhen("method", {"dff", "fir", "iir", "wavelet"})},
           .run = subtractBaseline,
           .window = windowOfBaseline,
           .scratch = {.bytesPerPixel = 12}}};
}

}  // namespace cellreel::stages
