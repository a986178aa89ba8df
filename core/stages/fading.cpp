#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// Signal by frame, without the empty frames.
using Signals = std::map<int, double>;

Signals signalsOf(const AnalysisRun& run) {
  constexpr double emptyShare = 0.1;
  std::vector<double> all;
  for (int frame = 0; frame < run.frameCount; ++frame) {
    all.push_back(histogramOf(run.worker, run.input(frame)).mean() - run.arguments.number("background"));
    run.report(static_cast<double>(frame) / run.frameCount);
  }
  Signals signals;
  for (int frame = 0; frame < run.frameCount; ++frame) {
    const double nearby =
        *std::max_element(all.begin() + greater(0, frame - 3), all.begin() + lesser(run.frameCount, frame + 4));
    if (all[frame] > greater(0.0, emptyShare * nearby)) signals[frame] = all[frame];
  }
  return signals;
}

Signals averaged(const Signals& signals, int reach) {
  Signals means;
  for (const auto& [frame, signal] : signals) {
    const auto first = signals.lower_bound(frame - reach);
    const auto end = signals.upper_bound(frame + reach);
    for (auto other = first; other != end; ++other) means[frame] += other->second;
    means[frame] /= static_cast<double>(std::distance(first, end));
  }
  return means;
}

/// The least-squares a × exp(-rate × frame) + c. For a given rate it is a straight line, so only the rate is searched.
Signals fittedDecay(const Signals& signals) {
  Signals best = signals;
  double leastError = HUGE_VAL;
  const auto count = static_cast<double>(signals.size());
  for (int trial = 0; signals.size() > 3 && trial < 800; ++trial) {
    const double rate = 0.01 * std::pow(1.012, trial) / signals.rbegin()->first;
    double x = 0;
    double y = 0;
    double xx = 0;
    double xy = 0;
    for (const auto& [frame, signal] : signals) {
      const double decay = std::exp(-rate * frame);
      std::tie(x, y, xx, xy) = std::tuple(x + decay, y + signal, xx + decay * decay, xy + decay * signal);
    }
    const double slope = (count * xy - x * y) / (count * xx - x * x);
    const auto curve = [&](int frame) { return (y - slope * x) / count + slope * std::exp(-rate * frame); };
    double error = 0;
    for (const auto& [frame, signal] : signals)
      error += curve(frame) > 0 ? std::pow(curve(frame) - signal, 2) : HUGE_VAL;
    if (error >= leastError) continue;
    leastError = error;
    for (auto& [frame, fitted] : best) fitted = curve(frame);
  }
  return best;
}

Findings measureFading(const AnalysisRun& run) {
  const Signals measured = signalsOf(run);
  const Signals signals =
      run.arguments.is("method", "ratio") ? averaged(measured, run.arguments.integer("window")) : fittedDecay(measured);
  Findings findings;
  double gain = 1;
  for (int frame = 0; frame < run.frameCount; ++frame) {
    if (signals.contains(frame)) gain = signals.begin()->second / signals.at(frame);
    findings.series["gain"].push_back(gain);
  }
  return findings;
}

}  // namespace

std::vector<StageType> fadingStages() {
  return {
      {.name = "correct_bleaching",
       .title = "Correct bleaching",
       .family = "Time",
       .help = "Undoes the fading of the whole field over the movie.",
       .definition =
           "background + gain × (value - background). The signal is the frame's mean less the background, and the "
           "gain brings it back to the first frame's. `ratio` takes it as measured and `exponential` from a fitted "
           "decay with a plateau. A frame with under a tenth of its neighbours' signal keeps the gain before it. "
           "`auto` is the 5th percentile of the smoothed frame. Growth raises the mean too, and is levelled alike.",
       .accepts = {Kind::Grey},
       .output = PixelType::F32,
       .parameters = {Parameter::choice("method", {"ratio", "exponential"},
                                        "Ratio also removes flicker; the fit keeps brief changes."),
                      Parameter::integer("window", 0, 0, 100, Unit::Frames,
                                         "Frames to each side over which the signal is averaged.")
                          .onlyWhen("method", {"ratio"}),
                      Parameter::number("background", "auto", -anyGrey, anyGrey, Unit::Grey,
                                        "The level that does not fade, such as the camera's offset.")},
       .run =
           [](const StageRun& run) {
             const auto background = static_cast<float>(run.arguments.number("background"));
             const auto gain = static_cast<float>(run.findings.at("gain", run.frame).value_or(1));
             return run(op::Combine{run(op::Combine{run.input(), {}, 1, -background}), {}, gain, background});
           },
       .analyses = {
           measuring("Measuring the background", "background", {},
                     [](const AnalysisRun& run, const Frame& input) {
                       return histogramOf(run.worker, gaussianBlur(run.worker, input, 2)).quantile(0.05);
                     }),
           {"Measuring the fading", Reading::WholeMovie, {"method", "window", "background"}, always, measureFading}}}};
}

}  // namespace cellreel::stages
