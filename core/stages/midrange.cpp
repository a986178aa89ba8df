#include "core/stages/midrange.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/evidence_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/structuring_element.hpp"

namespace cellreel::stages {
namespace {

/// Otsu's level among those up to `top`.
int otsuUpTo(Histogram histogram, int top) {
  std::fill(histogram.counts.begin() + top + 1, histogram.counts.end(), 0);
  return chooseLevel(LevelRule::Otsu, histogram.counts.data(), nullptr);
}

/// The level that parts the usual objects from the background. Otsu's may part only a few bright ones from the rest,
/// which shows in that many more lie apart from them at a lower level. Their own glow does not lie apart.
int levelOfUsualObjects(Worker& worker, const Frame& frame, const Frame& included, const Histogram& histogram,
                        double floor) {
  const auto above = [&](int level) {
    return keptWithin(worker, worker.run(op::Cut{frame, worker.uploadTable<double>({histogram.scale.cutAbove(level)})}),
                      included);
  };
  constexpr int mostSteps = 3;
  int level = otsuUpTo(histogram, levelCount - 1);
  for (int step = 0, lower = level; step < mostSteps && lower != noLevel; ++step) {
    lower = otsuUpTo(histogram, lower);
    if (lower == noLevel || histogram.scale.cutAbove(lower) < floor) break;
    const Frame bright = above(level);
    const Frame all = above(lower);
    const double apart = pixelsUnder(worker, all) - pixelsUnder(worker, worker.run(op::KeepMarked{all, bright}));
    if (apart > 2 * pixelsUnder(worker, bright)) level = lower;
  }
  return level;
}

}  // namespace

ObjectLevels::ObjectLevels(Worker& worker, const Frame& frame, const Frame& included) {
  constexpr double spreadsAboveBackground = 6;
  constexpr double faintestShare = 0.06;
  constexpr double brightestShare = 3;
  Histogram histogram = histogramOf(worker, frame, included);
  const auto [background, spread] = histogram.background();
  floor = background + spreadsAboveBackground * spread;
  const int level = levelOfUsualObjects(worker, frame, included, histogram, floor);
  if (level == noLevel || histogram.scale.cutAbove(level) < floor) return;
  std::fill_n(histogram.counts.begin(), level + 1, 0);
  const double usual = histogram.quantile(0.5);
  floor = greater(floor, std::lerp(background, usual, faintestShare));
  ceiling = std::lerp(background, usual, brightestShare);
}

Findings measureObjectLevels(const AnalysisRun& run) {
  const float sign = run.arguments.flag("dark") ? -1 : 1;
  std::vector<double> floors;
  std::vector<double> ceilings;
  for (const int frame : run.sampleFrames) {
    const Frame input = run.input(frame);
    const ObjectLevels levels(run.worker, sign > 0 ? input : run.worker.run(op::Combine{input, {}, sign}),
                              run.included);
    floors.push_back(levels.floor);
    if (std::isfinite(levels.ceiling)) ceilings.push_back(levels.ceiling);
  }
  Findings findings = Findings::of("floor", sign * median(floors));
  if (!ceilings.empty() && run.arguments.is("method", "midrange")) findings.values["ceiling"] = sign * median(ceilings);
  return findings;
}

Frame cutAtMidrange(const StageRun& run) {
  const Arguments& given = run.arguments;
  const float sign = given.flag("dark") ? -1 : 1;
  const Frame input = run(op::Combine{run.input(), {}, sign});
  const ValueRange range = rangeOf(run.worker, input);
  const double ceiling = clamped<double>(sign * given.numberOr("ceiling", sign * HUGE_VAL), range.low(), range.high());
  const auto [binned, counts] = run(op::CountLevelsWhere{
      input, run.included,
      run.worker.uploadTable<ValueRange>({ValueRange::between(range.low(), static_cast<float>(ceiling))})});
  const double otsu = run.worker
                          .readTable<double>(run(op::LevelToThreshold{
                              run(op::ChooseLevel{LevelRule::Otsu, counts, {}}), binned.scale, {}}))
                          .front();
  const double faintest = std::isfinite(otsu) ? std::lerp(range.low(), otsu, given.number("faintest")) : otsu;
  const double least = given.is("floor", "off") ? faintest : greater(faintest, sign * given.number("floor"));

  const int radius = given.integer("radius");
  const auto square = StructuringElement::square(radius);
  const Frame smooth = gaussianBlur(run.worker, input, radius / 4.0);
  const auto softened = [&](const Frame& extreme) { return wideBlur(run.worker, extreme, 3 * radius / 8.0); };
  return run(op::CutBetween{input, softened(square.erode(run.worker, smooth)),
                            softened(square.dilate(run.worker, smooth)), static_cast<float>(given.number("level")),
                            run.worker.uploadTable<float>({static_cast<float>(least)})});
}

}  // namespace cellreel::stages
