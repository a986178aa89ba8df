#include <cmath>

#include "core/compute/blur.hpp"
#include "core/compute/ops/tap_ops.hpp"
#include "core/methods/texture.hpp"
#include "core/stages/families.hpp"
#include "core/stages/phase_contrast.hpp"

namespace cellreel::stages {
namespace {

Frame bandOf(Worker& worker, const Frame& input, double small, double large) {
  return worker.run(op::Combine{gaussianBlur(worker, input, small), gaussianBlur(worker, input, large)});
}

StageType bandpass() {
  return {.name = "bandpass",
          .title = "Band-pass",
          .family = "Features",
          .help = "Keeps structures between two sizes: it removes noise and uneven light at once.",
          .definition = "The Gaussian blur of sigma `small` less that of sigma `large`.",
          .accepts = {Kind::Grey},
          .output = PixelType::F32,
          .parameters = {sigmaParameter("small", 1, "Finer detail is removed."),
                         sigmaParameter("large", 10, "Coarser detail is removed.")},
          .run =
              [](const StageRun& run) {
                return bandOf(run.worker, run.input(), run.arguments.number("small"), run.arguments.number("large"));
              },
          .scratch = {.bytesPerPixel = 12},
          .objection =
              [](const Arguments& given) {
                return given.numberOr("small", -1) >= given.numberOr("large", HUGE_VAL)
                           ? "Its small must be less than its large."
                           : "";
              },
          .volumes = {OnVolumes::Either, [](const Arguments& given) { return 4 * given.numberOr("large", 0); }}};
}

/// The variance within rows plus that between their means. Mean square less squared mean would cancel on bright cells.
Frame localDeviationOf(Worker& worker, const Frame& input, double sigma) {
  const std::vector<float> weights = gaussianWeights(sigma);
  const auto radius = static_cast<int>(weights.size());
  const Size size = input.size();
  float centreWeight = 1;
  for (const float weight : weights) centreWeight -= 2 * weight;
  const auto line = [&](const Frame& frame, int stepX, int stepY) {
    const Frame padded = worker.run(op::PadAsFloat{frame, radius});
    std::vector<op::Tap> taps;
    for (int step = -radius; step <= radius; ++step)
      taps.push_back({padded, radius + step * stepX, radius + step * stepY,
                      step == 0 ? centreWeight : weights[std::abs(step) - 1]});
    return taps;
  };
  const auto meanAlong = [&](const std::vector<op::Tap>& taps) {
    const op::Tap centre{taps[radius].frame, radius, radius};
    return worker.run(op::WeightedSum{taps, centre, centre, size});
  };
  const auto row = line(input, 1, 0);
  const Frame rowMeans = meanAlong(row);
  const Frame withinRows =
      meanAlong(line(worker.run(op::WeightedSum{row, {rowMeans}, {rowMeans, 0, 0, 0}, size, true}), 0, 1));
  const auto column = line(rowMeans, 0, 1);
  return worker.run(op::SquareRoot{worker.run(op::WeightedSum{column, {meanAlong(column)}, {withinRows}, size, true})});
}

StageType localDeviation() {
  return {
      .name = "local_deviation",
      .title = "Local deviation",
      .family = "Features",
      .help = "Turns texture into brightness.",
      .definition = "The standard deviation around each pixel, with the weights of the Gaussian blur.",
      .accepts = {Kind::Grey},
      .output = PixelType::F32,
      .parameters = {Parameter::number("sigma", 3.0, 0, 50, Unit::Pixels, "Reach of the surroundings.")},
      .run =
          [](const StageRun& run) { return localDeviationOf(run.worker, run.input(), run.arguments.number("sigma")); },
      .scratch = {.bytesPerPixel = 28}};
}

double measureTextureUnit(const AnalysisRun& run, const Frame& input) {
  const Arguments& given = run.arguments;
  const TextureLevels levels(run.worker, input, given.number("fine"));
  const double noise = levels.noise(run.source.info().sampleType == SampleType::UInt8);
  return given.number("faintest") > 0
             ? greater(noise, given.number("faintest") * levels.strongest(given.number("sigma")))
             : noise;
}

StageType texture() {
  return {
      .name = "texture",
      .title = "Texture over noise",
      .family = "Features",
      .help = "Says how much more texture there is than noise alone would give: bare plastic reads about 1.",
      .definition =
          "The local root mean square of the band-pass from sigma `fine` to twice that, over what white noise of "
          "the given standard deviation leaves in that band. `auto` measures the noise in the flattest places, so "
          "it needs no empty area, and allows for JPEG and enlargement. It is at least `faintest` times the "
          "texture's 99th percentile.",
      .accepts = {Kind::Grey},
      .output = PixelType::F32,
      .parameters =
          {sigmaParameter("sigma", 2, "Reach of the surroundings."),
           Parameter::number("noise", "auto", 0, anyGrey, Unit::Grey, "Standard deviation of the noise."),
           Parameter::number("fine", 1.0, 0.5, 50, Unit::Pixels, "Finer detail is no texture.").called("finest detail"),
           Parameter::number(
               "faintest", 0.0, 0, 1, Unit::None,
               "Texture below this share of the strongest counts as noise, such as debris and the fringe of halos.")
               .called("faintest texture")
               .onlyWhen("noise", {"auto"})},
      .run =
          [](const StageRun& run) {
            const Arguments& given = run.arguments;
            return textureOf(run.worker, run.input(), given.number("fine"), given.number("sigma"),
                             given.number("noise"));
          },
      .scratch = {.bytesPerPixel = 16},
      .analyses = {measuring("Measuring noise", "noise", {"sigma", "fine", "faintest"}, measureTextureUnit)}};
}

StageType phaseCells() {
  return {
      .name = "phase_cells",
      .title = "Phase-contrast cells",
      .family = "Features",
      .help = "Scores how much each pixel looks like a cell in phase contrast: dark, textured, and no halo.",
      .definition =
          "Darkness against the median background, scaled down near strong halos, plus its wider mean and a "
          "saturating measure of fine texture. Bare plastic scores about 0.4 and cells above 0.85. `auto` contrast "
          "is the 95th percentile of the distance from the background, and at least 8 times the noise.",
      .accepts = {Kind::Grey},
      .output = PixelType::F32,
      .parameters = {Parameter::number("diameter", 40.0, 4, 500, Unit::Pixels, "Width of a disk with a cell's area."),
                     Parameter::number("contrast", "auto", 0, anyGrey, Unit::Grey,
                                       "How far cells and halos stand out.")},
      .run =
          [](const StageRun& run) {
            return phaseScoreOf(run.worker, run.input(), run.arguments.number("diameter"),
                                run.arguments.number("contrast"));
          },
      .scratch = {.bytesPerPixel = 32},
      .analyses = {
          measuring("Measuring contrast", "contrast", {"diameter"}, [](const AnalysisRun& run, const Frame& input) {
            return phaseContrastOf(run.worker, input, run.arguments.number("diameter"));
          })}};
}

}  // namespace

std::vector<StageType> featureStages() {
  return {bandpass(), localDeviation(), texture(), phaseCells()};
}

}  // namespace cellreel::stages
