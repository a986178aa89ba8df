#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/signals/floor.hpp"
#include "core/methods/statistics/line_fit.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// Signal by frame, without the empty frames.
using Signals = std::map<int, double>;

/// The geometric mean of the pixels that are over a third as bright as that mean, and above `least`. It falls as the
/// dye fades, and is the same for few cells as for many.
double brightnessOfCells(const Histogram& histogram, double least) {
  struct Above {
    double level = 0;
    double pixels = 0;
    double logarithms = 0;
  };
  std::vector<Above> fromTheTop{{HUGE_VAL}};
  double sum = 0;
  double squares = 0;
  for (auto level = std::ssize(histogram.counts) - 1; level >= 0; --level) {
    const double value = histogram.scale.valueOf(static_cast<double>(level));
    const double pixels = histogram.counts[level];
    if (value <= least) break;
    if (pixels == 0) continue;
    fromTheTop.push_back(
        {value, fromTheTop.back().pixels + pixels, fromTheTop.back().logarithms + pixels * std::log(value)});
    sum += pixels * value;
    squares += pixels * value * value;
  }
  double brightness = sum > 0 ? squares / sum : 0;
  for (int round = 0; round < 30 && brightness > 0; ++round) {
    const Above above =
        std::ranges::partition_point(fromTheTop, [&](const Above& each) { return 3 * each.level > brightness; })[-1];
    brightness = std::exp(above.logarithms / above.pixels);
  }
  return brightness;
}

constexpr double fadingSigma = 2;
constexpr const char* showsMediumFinding = "shows_medium";

double signalIn(Worker& worker, const Frame& input, const Arguments& given, bool showsMedium) {
  constexpr double noisesLeft = 4 * 0.141;
  const Frame smooth = gaussianBlur(worker, input, fadingSigma);
  const std::optional<Floor> floor = floorOf(worker, input);
  const Frame light = floor && showsMedium
                          ? worker.run(op::Combine{smooth, floor->field.drawn(worker, input.size())})
                          : worker.run(op::Combine{smooth, {}, 1, -static_cast<float>(given.number("background"))});
  return brightnessOfCells(histogramOf(worker, light), floor && floor->isPlain() ? noisesLeft * floor->noise : 0);
}

Findings measureSteadyLevel(const AnalysisRun& run) {
  std::vector<double> levels;
  bool showsMedium = true;
  for (const int frame : run.sampleFrames) {
    const Frame input = run.input(frame);
    const Floor floor = floorOf(run.worker, input).value_or(Floor());
    const std::optional<double> offset = floor.isPlain() ? std::nullopt : cameraOffsetOf(run.worker, input);
    const bool shows = floor.isBackground(offset.value_or(floor.level)) && (floor.isPlain() || offset);
    showsMedium = showsMedium && shows;
    levels.push_back(
        shows ? floor.level
              : offset.value_or(histogramOf(run.worker, gaussianBlur(run.worker, input, fadingSigma)).quantile(0.05)));
  }
  Findings findings = Findings::of("background", median(levels));
  findings.values[showsMediumFinding] = showsMedium ? 1 : 0;
  return findings;
}

Signals signalsOf(const AnalysisRun& run) {
  constexpr double emptyShare = 0.1;
  const bool showsMedium = run.known.values.contains(showsMediumFinding) && run.known.values.at(showsMediumFinding) > 0;
  std::vector<double> all;
  run.forEachInput(framesIn({0, run.frameCount - 1}), [&](Worker& worker, int frame, const Frame& input) -> Delivery {
    return [&, frame, signal = signalIn(worker, input, run.arguments, showsMedium)] {
      all.push_back(signal);
      run.report(static_cast<double>(frame) / run.frameCount);
    };
  });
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

/// A plain exponential through the frames up to `last`, which are too few to show a plateau, and on to the end.
Signals continuedDecay(Signals signals, int last) {
  std::vector<Point> points;
  for (const auto& [frame, signal] : signals)
    if (frame <= last) points.push_back({1.0 * frame, std::log(signal)});
  if (points.size() < 2) throw InputError("There are fewer than two frames with light to fit the fading to.");
  const LineFit line(points);
  for (auto& [frame, signal] : signals) signal = std::exp(line.intercept + line.slope * frame);
  return signals;
}

Signals fadingOf(const Signals& measured, const Arguments& given) {
  if (given.is("method", "ratio")) return averaged(measured, given.integer("window"));
  return given.is("until", "end") ? fittedDecay(measured) : continuedDecay(measured, given.integer("until"));
}

Frame undoFading(const StageRun& run) {
  const auto background = static_cast<float>(run.arguments.number("background"));
  const auto gain = static_cast<float>(run.findings.at("gain", run.frame).value_or(1));
  return run(op::Combine{run(op::Combine{run.input(), {}, 1, -background}), {}, gain, background});
}

Findings measureFading(const AnalysisRun& run) {
  const Signals signals = fadingOf(signalsOf(run), run.arguments);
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
  static const StageType step = correctingStep("bleaching of a channel", undoFading);
  return {
      {.name = "correct_bleaching",
       .title = "Correct bleaching",
       .family = "Time",
       .help = "Undoes the fading of the whole field over the movie.",
       .definition =
           "background + gain × (value - background), which its channel's `corrected_` columns follow. The signal is "
           "the cells' usual brightness above the background, however many there are, and the gain brings it back to "
           "the first frame's. `ratio` takes it as measured and `exponential` from a fitted decay with a plateau. A "
           "frame with under a tenth of its neighbours' signal keeps the gain before it. What all cells do together "
           "is levelled too, unless `until` ends the fit before it.",
       .accepts = {Kind::Grey},
       .output = PixelType::F32,
       .parameters = {Parameter::choice("method", {"ratio", "exponential"},
                                        "Ratio also removes flicker; the fit keeps brief changes."),
                      Parameter::integer("window", 0, 0, 100, Unit::Frames,
                                         "Frames to each side over which the signal is averaged.")
                          .onlyWhen("method", {"ratio"}),
                      Parameter::integer("until", "end", 1, maxPlanes, Unit::None,
                                         "The last frame to fit, so that a later response is not taken for fading.")
                          .called("fit up to frame")
                          .onlyWhen("method", {"exponential"}),
                      Parameter::number("background", "auto", -anyGrey, anyGrey, Unit::Grey,
                                        "The level that does not fade, such as the camera's offset.")},
       .run = undoFading,
       .scratch = {.bytesPerPixel = 20},
       .analyses = {settling("Measuring the background", "background", {}, measureSteadyLevel),
                    {"Measuring the fading",
                     Reading::WholeMovie,
                     {"method", "window", "until", "background"},
                     always,
                     measureFading}},
       .correction = {.step = &step}}};
}

}  // namespace cellreel::stages
