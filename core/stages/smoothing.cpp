#include <numeric>

#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/tap_ops.hpp"
#include "core/compute/slices.hpp"
#include "core/methods/texture.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Frame medianOf(Worker& worker, const Frame& input, int radius) {
  const int slices = input.size().slicesWithin(radius);
  return fromSlices(worker, input.size(), [&](int z) {
    std::vector<Frame> window;
    for (int other = z - slices; other <= z + slices; ++other) window.push_back(sliceOf(worker, input, other));
    return worker.run(op::Median{window, radius});
  });
}

Frame takeMedians(const StageRun& run) {
  const int radius = run.arguments.integer("radius");
  const int repeat = run.arguments.integer("repeat");
  Frame result = inputBeyondRegions(run, radius * repeat);
  if (radius == 1 && result.size().slicesWithin(radius) == 0)
    return fromSlices(run.worker, result.size(),
                      [&](int z) { return run(op::RepeatedMedian3{sliceOf(run.worker, result, z), repeat}); });
  for (int pass = 0; radius > 0 && pass < repeat; ++pass) result = medianOf(run.worker, result, radius);
  return result;
}

StageType squareMedian() {
  return {.name = "median",
          .title = "Median",
          .family = "Smoothing",
          .help = "Removes specks and keeps edges; repeated, it rounds outlines.",
          .definition =
              "The exact median of the square around each pixel. In a volume it is a box, which reaches `radius` along "
              "z to the nearest slice.",
          .accepts = {Kind::Grey, Kind::Mask},
          .parameters = {Parameter::integer("radius", 1, 0, 15, Unit::Pixels, "Reach of the square."),
                         repeatParameter(1, 100)},
          .run = takeMedians,
          .ports = {.regions = true},
          .volumes = {OnVolumes::Either, [](const Arguments& given) {
                        return 2 * given.numberOr("radius", 0) * given.numberOr("repeat", 0);
                      }}};
}

Findings measureNoise(const AnalysisRun& run) {
  const double noise = medianOverSamples(run, [&](int frame) {
    const Frame input = run.input(frame);
    // What a filter of the recipe has smoothed is meant to be gone.
    const double smoothed = run.inputIsRaw ? TextureLevels(run.worker, input, 1).smoothedNoise() : 0;
    return greater(noiseOf(run.worker, input), smoothed);
  });
  Findings findings;
  findings.values = {{"sigma", noise}, {"h", noise}};
  return findings;
}

StageType nonLocalMeans() {
  return {
      .name = "nlm",
      .title = "Non-local means",
      .family = "Smoothing",
      .help = "Strong denoising that keeps structure: it averages pixels whose surroundings look alike.",
      .definition =
          "The mean of the search window, each pixel weighted by exp(-max(d - 2 sigma², 0) / h²), where d is the mean "
          "squared difference between its patch and the centre's (Buades, Coll and Morel, 2011). `auto` is the "
          "standard deviation of the noise in the stage's input.",
      .accepts = {Kind::Grey},
      .output = PixelType::F32,
      .parameters = {Parameter::integer("patch_radius", 3, 0, op::maxPatchRadius, Unit::Pixels,
                                        "Reach of the patches that are compared."),
                     Parameter::integer("search_radius", 10, 0, op::maxSearchRadius, Unit::Pixels,
                                        "How far to look for similar patches."),
                     Parameter::number("h", "auto", 0, anyGrey, Unit::Grey, "Strength: larger values smooth more.")
                         .called("strength"),
                     Parameter::number("sigma", "auto", 0, anyGrey, Unit::Grey, "Standard deviation of the noise.")},
      .run =
          [](const StageRun& run) {
            const Arguments& given = run.arguments;
            return run(op::NonLocalMeans{run.input(), given.integer("patch_radius"), given.integer("search_radius"),
                                         given.number("h"), given.number("sigma")});
          },
      .scratch = {.bytesPerPixel = 16},
      .analyses = {{"Measuring noise",
                    Reading::FewFrames,
                    {},
                    [](const Arguments& given) { return given.is("h", "auto") || given.is("sigma", "auto"); },
                    measureNoise}}};
}

StageType gaussian() {
  return {
      .name = "gaussian",
      .title = "Gaussian blur",
      .family = "Smoothing",
      .help = "Smooths noise and detail alike.",
      .definition = "Convolution with a Gaussian that is cut off at round(4 sigma) and sums to 1.",
      .accepts = {Kind::Grey, Kind::Mask},
      .output = PixelType::F32,
      .parameters = {sigmaParameter("sigma", 2, "Standard deviation of the Gaussian.")},
      .run = [](const StageRun& run) { return gaussianBlur(run.worker, run.input(), run.arguments.number("sigma")); },
      .volumes = {OnVolumes::Either, [](const Arguments& given) { return 4 * given.numberOr("sigma", 0); }}};
}

/// For a kernel that is the product of one symmetric row of positive weights with itself, as the default is.
std::optional<std::vector<float>> separableWeightsOf(const Grid& kernel) {
  if (kernel.width != kernel.height || kernel.width % 2 == 0) return {};
  const int side = kernel.width;
  const auto row = std::span(kernel.cells).subspan(side / 2 * side, side);
  for (int index = 0; index < side * side; ++index)
    if (kernel.cells[index] <= 0 ||
        kernel.cells[index] * row[side / 2] != row[index / side] * row[side - 1 - index % side])
      return {};
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  std::vector<float> weights;
  for (const double weight : row.last(side / 2)) weights.push_back(static_cast<float>(weight / sum));
  return weights;
}

Frame convolve(Worker& worker, const Frame& input, const Grid& kernel) {
  if (const auto weights = separableWeightsOf(kernel)) return worker.run(op::Separable{input, *weights});
  const int margin = greater(kernel.width, kernel.height) / 2;
  const Frame padded = worker.run(op::PadAsFloat{input, margin});
  const double sum = std::accumulate(kernel.cells.begin(), kernel.cells.end(), 0.0);
  // Decimals that cancel leave a rounding error.
  const bool balanced =
      std::abs(sum) < 1e-9 * std::abs(std::ranges::max(kernel.cells, {}, [](double cell) { return std::abs(cell); }));
  std::vector<op::Tap> taps;
  for (int index = 0; index < std::ssize(kernel.cells); ++index) {
    const int dx = kernel.width / 2 - index % kernel.width;
    const int dy = kernel.height / 2 - index / kernel.width;
    if ((dx != 0 || dy != 0) && kernel.cells[index] != 0)
      taps.push_back(
          {padded, margin + dx, margin + dy, static_cast<float>(kernel.cells[index] / (balanced ? 1 : sum))});
  }
  if (taps.empty()) return worker.run(op::Convert{input, PixelType::F32});
  return worker.run(
      op::WeightedSum{taps, {padded, margin, margin}, {padded, margin, margin, balanced ? 0.F : 1.F}, input.size()});
}

StageType weighted() {
  return {.name = "weighted",
          .title = "Weighted mean",
          .family = "Smoothing",
          .help = "Convolves with a small kernel that you can type.",
          .definition = "Convolution with the kernel, divided by the kernel's sum unless that is 0.",
          .accepts = {Kind::Grey, Kind::Mask},
          .output = PixelType::F32,
          .parameters = {repeatParameter(1, 100),
                         Parameter::grid("kernel", "1 2 1 / 2 4 2 / 1 2 1", "The weights, row by row.")},
          .run = [](const StageRun& run) {
            const Grid kernel = parseGrid(run.arguments.text("kernel")).value();
            Frame result = run.input();
            for (int pass = 0; pass < run.arguments.integer("repeat"); ++pass)
              result = convolve(run.worker, result, kernel);
            return result;
          }};
}

StageType inverseGradient() {
  return {.name = "inverse_gradient",
          .title = "Inverse gradient",
          .family = "Smoothing",
          .help = "Smooths flat areas and keeps edges.",
          .definition =
              "Half the pixel plus half the mean of its 8 neighbours, each weighted by 1 / max(abs(difference), 0.5).",
          .accepts = {Kind::Grey},
          .output = PixelType::F32,
          .parameters = {repeatParameter(1, 100)},
          .run = [](const StageRun& run) {
            Frame result = run.input();
            for (int pass = 0; pass < run.arguments.integer("repeat"); ++pass)
              result = run(op::InverseGradient{result});
            return result;
          }};
}

}  // namespace

std::vector<StageType> smoothingStages() {
  return {gaussian(), squareMedian(), nonLocalMeans(), weighted(), inverseGradient()};
}

}  // namespace cellreel::stages
