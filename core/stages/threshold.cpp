#include <algorithm>
#include <numeric>

#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/stages/families.hpp"
#include "core/stages/midrange.hpp"

namespace cellreel::stages {
namespace {

std::vector<std::string> histogramMethods() {
  return {"otsu", "triangle", "li", "gradient"};
}

std::optional<LevelRule> levelRuleOf(const Arguments& arguments) {
  const auto methods = histogramMethods();
  const auto found = std::ranges::find(methods, arguments.text("method"));
  return found == methods.end() ? std::nullopt : std::optional(static_cast<LevelRule>(found - methods.begin()));
}

op::CutRule cutRuleOf(const Arguments& arguments) {
  return {arguments.is("method", "manual") ? 1 : arguments.number("factor"), arguments.numberOr("floor", -HUGE_VAL),
          arguments.flag("dark")};
}

Frame weightsFor(Worker& worker, LevelRule rule, const Frame& levels, const Frame& included) {
  return rule == LevelRule::Gradient ? worker.run(op::SumLaplacianByLevel{levels, included}) : Frame();
}

Frame frameThreshold(Worker& worker, const Frame& input, const Frame& included, LevelRule rule,
                     const op::CutRule& cut) {
  const auto [binned, counts] = worker.run(op::CountLevelsWhere{input, included});
  const Frame level = worker.run(op::ChooseLevel{rule, counts, weightsFor(worker, rule, binned.levels, included)});
  return worker.run(op::LevelToThreshold{level, binned.scale, cut});
}

/// A table of one double.
Frame thresholdOf(const StageRun& run) {
  const op::CutRule cut = cutRuleOf(run.arguments);
  const auto rule = levelRuleOf(run.arguments);
  if (!rule) return run.worker.uploadTable<double>({cut.adjust(run.arguments.number("value"))});
  if (const auto known = run.findings.at("threshold", run.frame))
    return run.worker.uploadTable<double>({std::isfinite(*known) ? cut.adjust(*known) : cut.unreachable()});
  return frameThreshold(run.worker, run.input(), run.included, *rule, cut);
}

Findings smoothThresholds(const AnalysisRun& run) {
  const LevelRule rule = levelRuleOf(run.arguments).value_or(LevelRule::Otsu);
  const Frame& included = run.included;
  std::vector<double> own(run.frameCount, HUGE_VAL);
  for (int frame = 0; frame < run.frameCount; ++frame) {
    if (run.has(frame))
      own[frame] =
          run.worker.readTable<double>(frameThreshold(run.worker, run.input(frame), included, rule, {})).front();
    run.report(static_cast<double>(frame) / run.frameCount);
  }
  Findings findings;
  const int reach = run.arguments.integer("window");
  for (int frame = 0; frame < run.frameCount; ++frame) {
    std::vector<double> near;
    for (int other = frame - reach; other <= frame + reach; ++other)
      if (const double value = own[clamped(other, 0, run.frameCount - 1)]; std::isfinite(value)) near.push_back(value);
    // The mean of the middle half: an empty frame cannot pull it, and it does not jump between two values as a median
    // does.
    std::ranges::sort(near);
    const auto quarter = std::ssize(near) / 4;
    const double sum = std::accumulate(near.begin() + quarter, near.end() - quarter, 0.0);
    findings.series["threshold"].push_back(
        std::isfinite(own[frame]) ? sum / static_cast<double>(std::ssize(near) - 2 * quarter) : HUGE_VAL);
  }
  return findings;
}

Findings poolThreshold(const AnalysisRun& run) {
  Worker& worker = run.worker;
  const LevelRule rule = levelRuleOf(run.arguments).value_or(LevelRule::Otsu);
  // Floats need a first pass, for the range that all frames are binned over.
  const bool floats = run.input(0).type() == PixelType::F32;
  const double steps = run.frameCount * (floats ? 2.0 : 1.0);
  const Frame& included = run.included;
  int done = 0;
  ValueRange range;
  for (int frame = 0; floats && frame < run.frameCount; ++frame) {
    const Frame input = run.input(frame);
    const ValueRange own = included
                               ? worker.readTable<op::Extent>(worker.run(op::FindExtent{input, included})).front().range
                               : rangeOf(worker, input);
    range = {greater(range.invertedLowKey, own.invertedLowKey), greater(range.highKey, own.highKey)};
    run.report(++done / steps);
  }
  std::vector<u64> counts(levelCount);
  std::vector<u64> weights(levelCount);
  for (int frame = 0; frame < run.frameCount; ++frame) {
    if (!run.has(frame)) continue;
    const auto counted =
        worker.run(op::CountLevelsWhere{run.input(frame), included, worker.uploadTable<ValueRange>({range})});
    std::ranges::transform(counts, worker.readTable<u32>(counted.counts), counts.begin(), std::plus<u64>());
    if (const Frame own = weightsFor(worker, rule, counted.binned.levels, included))
      std::ranges::transform(weights, worker.readTable<u64>(own), weights.begin(), std::plus<u64>());
    run.report(++done / steps);
  }
  const int level = chooseLevel(rule, counts.data(), weights.data());
  Findings findings;
  findings.series["threshold"].assign(
      run.frameCount, level == noLevel ? HUGE_VAL : (floats ? LevelScale::over(range) : LevelScale()).cutAbove(level));
  return findings;
}

bool needsObjectLevels(const Arguments& given) {
  return given.is("floor", "auto") || (given.is("method", "midrange") && given.is("ceiling", "auto"));
}

Frame applyThreshold(const StageRun& run) {
  if (run.arguments.is("method", "midrange")) return cutAtMidrange(run);
  if (!run.arguments.is("method", "local"))
    return run(op::Cut{run.input(), thresholdOf(run), run.arguments.flag("dark")});
  const Frame surroundings = boxBlur(run.worker, run.input(), run.arguments.integer("radius"));
  return run(op::CutLocally{run.input(), surroundings, run.arguments.number("offset"), cutRuleOf(run.arguments)});
}

void freezeThreshold(Arguments& settled, const Findings& findings) {
  if (!levelRuleOf(settled) || !settled.is("scope", "movie")) return;
  const double pooled = findings.at("threshold", 0).value_or(HUGE_VAL);
  if (!std::isfinite(pooled)) throw InputError("That movie is blank, so it gives no threshold.");
  settled.values["value"] = cutRuleOf(settled).adjust(pooled);
  settled.values["method"] = "manual";
}

StageType threshold() {
  const auto scoped = [](const char* scope) {
    return [scope](const Arguments& given) { return levelRuleOf(given) && given.is("scope", scope); };
  };
  return {
      .name = "threshold",
      .title = "Threshold",
      .family = "Masks",
      .help = "Turns grey frames into a mask of what is brighter than a level.",
      .definition =
          "The mask of value > threshold. `otsu` maximises the variance between the two classes, `triangle` takes the "
          "level deepest below the line from the histogram's peak to its longer tail, `li` minimises cross entropy, "
          "and `gradient` takes the level whose pixels have the largest mean absolute 8-neighbour Laplacian. Among "
          "equally good levels the lowest wins, and a constant frame gives an empty mask. `local` compares each pixel "
          "with the mean of the square around it. `midrange` cuts at `level` of the way from the square's lowest to "
          "its highest value, both smoothed. Scope `smoothed` takes the mean of the middle half of the nearby frames' "
          "thresholds, and `movie` pools all frames' histograms. Floor `auto` lies 6 standard deviations of the "
          "background beyond the background, and at least 6% of the way to the usual object. Ceiling `auto` stands out "
          "3 times as far as that object, so that a few bright ones cannot hide the rest.",
      .accepts = {Kind::Grey},
      .output = PixelType::U8,
      .parameters =
          {Parameter::choice("method", {"otsu", "triangle", "li", "gradient", "local", "midrange", "manual"},
                             "How the threshold is chosen."),
           Parameter::choice("scope", {"frame", "smoothed", "movie"},
                             "One threshold for each frame, smoothed over time against flicker, or one for the movie.")
               .called("one threshold for")
               .onlyWhen("method", histogramMethods()),
           Parameter::integer("window", 5, 1, 100, Unit::Frames, "Frames to each side that are smoothed over.")
               .called("frames to smooth over")
               .onlyWhen("scope", {"smoothed"}),
           Parameter::number("value", 0.0, -anyGrey, anyGrey, Unit::Grey, "The threshold.")
               .onlyWhen("method", {"manual"}),
           Parameter::integer("radius", 25, 1, 255, Unit::Pixels, "Reach of the surroundings.")
               .onlyWhen("method", {"local", "midrange"}),
           Parameter::number("level", 0.4, 0, 1, Unit::None, "The share of its own height at which an object is cut.")
               .called("share of the height")
               .onlyWhen("method", {"midrange"}),
           Parameter::number("faintest", 0.35, 0, 2, Unit::None,
                             "The least threshold, from 0 at the darkest pixel to 1 at Otsu's.")
               .called("faintest object")
               .onlyWhen("method", {"midrange"}),
           Parameter::number("offset", 0.0, -anyGrey, anyGrey, Unit::Grey,
                             "How far a pixel must stand out from its surroundings.")
               .rarely()
               .onlyWhen("method", {"local"}),
           Parameter::number("factor", 1.0, 0, 10, Unit::None, "Multiplies the chosen threshold.")
               .rarely()
               .onlyWhen("method", {"otsu", "triangle", "li", "gradient", "local"}),
           Parameter::number("floor", "off", -anyGrey, anyGrey, Unit::Grey,
                             "The least threshold, which keeps an empty frame empty; with dark, the greatest.")
               .called("lowest threshold")
               .rarely()
               .orWords({"off", "auto"}),
           Parameter::flag("dark", false, "Cells are darker than the background.").called("objects are dark"),
           Parameter::number("ceiling", "auto", -anyGrey, anyGrey, Unit::Grey,
                             "What stands out farther counts as this level in Otsu's threshold.")
               .called("highest threshold")
               .rarely()
               .orWords({"auto", "off"})
               .onlyWhen("method", {"midrange"})},
      .run = applyThreshold,
      .scratch = {.bytesPerPixel = 4,
                  .furtherBytes =
                      [](const Arguments& given, Size size) {
                        return given.is("method", "local") || given.is("method", "midrange") ||
                                       given.is("method", "gradient")
                                   ? 20 * size.pixels()
                                   : 0;
                      }},
      .analyses =
          {{"Measuring the background", Reading::FewFrames, {"dark", "method"}, needsObjectLevels, measureObjectLevels},
           {"Smoothing thresholds", Reading::WholeMovie, {"method", "window"}, scoped("smoothed"), smoothThresholds},
           {"Pooling histograms", Reading::WholeMovie, {"method"}, scoped("movie"), poolThreshold}},
      .ports = {.regions = true},
      .display = {.marks =
                      [](const StageRun& run) {
                        return run.arguments.is("method", "local") || run.arguments.is("method", "midrange")
                                   ? std::vector<double>()
                                   : run.worker.readTable<double>(thresholdOf(run));
                      },
                  .moveMark =
                      [](Arguments& given, double value) {
                        given.values["method"] = "manual";
                        given.values["value"] = value;
                      }},
      .reuse = {.freeze = freezeThreshold},
      .volumes = {OnVolumes::Either}};
}

}  // namespace

std::vector<StageType> thresholdStages() {
  return {threshold()};
}

}  // namespace cellreel::stages
