#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/edge_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Frame edgesOf(Worker& worker, const Frame& input, const Arguments& given) {
  return worker.run(op::EdgeStrength{gaussianBlur(worker, input, given.number("sigma"))});
}

double strongEdgeLevel(const AnalysisRun& run, const Frame& input) {
  Histogram edges = histogramOf(run.worker, edgesOf(run.worker, input, run.arguments));
  edges.counts.front() = 0;
  const int level = chooseLevel(LevelRule::Otsu, edges.counts.data(), nullptr);
  return level == noLevel ? 0 : edges.scale.cutAbove(level);
}

StageType canny() {
  return {.name = "canny",
          .title = "Canny edges",
          .family = "Masks",
          .help = "Finds edges as lines one pixel wide.",
          .definition =
              "Gaussian blur, Sobel's gradient in grey levels per pixel, and suppression of all but the peaks along "
              "the gradient's direction, rounded to 45°. Peaks above `low` are kept where they are 8-connected to one "
              "above `high`. `auto` is Otsu's threshold of the peaks for `high`, and `half` is half of `high`.",
          .accepts = {Kind::Grey},
          .output = PixelType::U8,
          .parameters = {sigmaParameter("sigma", 2, "Smoothing before the gradient is taken."),
                         Parameter::number("low", "half", 0, anyGrey, Unit::Grey,
                                           "An edge goes on while it is steeper than this."),
                         Parameter::number("high", "auto", 0, anyGrey, Unit::Grey,
                                           "An edge must be steeper than this somewhere.")},
          .run =
              [](const StageRun& run) {
                const Frame edges = edgesOf(run.worker, run.input(), run.arguments);
                const auto above = [&](double level) {
                  return run(op::Cut{edges, run.worker.uploadTable<double>({level})});
                };
                const double high = run.arguments.number("high");
                return run(op::KeepMarked{above(run.arguments.numberOr("low", high / 2)), above(high)});
              },
          .scratch = {.bytesPerPixel = 20},
          .analyses = {measuring("Measuring edges", "high", {"sigma"}, strongEdgeLevel)},
          .objection =
              [](const Arguments& given) {
                return given.numberOr("low", 0) > given.numberOr("high", HUGE_VAL) ? "Its low must not exceed its high."
                                                                                   : "";
              }};
}

StageType fillHoles() {
  return {.name = "fill_holes",
          .title = "Fill holes",
          .family = "Masks",
          .help = "Closes the holes inside objects.",
          .definition = "A hole is a 4-connected piece of background that does not reach the frame's edge.",
          .accepts = {Kind::Mask},
          .output = PixelType::U8,
          .parameters = {Parameter::number("max_area", "any", 0, largestArea, Unit::SquarePixels,
                                           "Larger holes stay open.")},
          .run =
              [](const StageRun& run) {
                const double pixels = run.arguments.numberOr("max_area", HUGE_VAL) / run.input().size().zStep;
                return run(op::FillHoles{run.input(),
                                         static_cast<u32>(lesser<double>(pixels, op::FillHoles::reachesEdge - 1))});
              },
          .scratch = {.bytesPerPixel = 12},
          .volumes = {OnVolumes::Either}};
}

StageType distance() {
  return {
      .name = "distance",
      .title = "Distance",
      .family = "Masks",
      .help = "Says how deep inside the mask each pixel lies.",
      .definition =
          "The exact Euclidean distance in pixels to the nearest background pixel. Without one, the frame's diagonal.",
      .accepts = {Kind::Mask},
      .output = PixelType::F32,
      .run = [](const StageRun& run) { return run(op::Distance{run.input()}); },
      .volumes = {OnVolumes::Either}};
}

}  // namespace

std::vector<StageType> maskStages() {
  return {canny(), fillHoles(), distance()};
}

}  // namespace cellreel::stages
