#include "core/base/statistics.hpp"
#include "core/frame/histogram.hpp"
#include "core/stages/blur.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

StageType squareMedian() {
  return {.name = "median",
          .title = "Median",
          .family = "Smoothing",
          .help = "Removes specks and keeps edges; repeated, it rounds outlines.",
          .definition = "The exact median of the square around each pixel.",
          .accepts = {Kind::Grey, Kind::Mask},
          .output = {},
          .parameters = {Parameter::integer("radius", 1, 0, 15, Unit::Pixels, "Reach of the square."),
                         repeatParameter(1, 100)},
          .run = [](const StageRun& run) {
            const int radius = run.arguments.integer("radius");
            const int repeat = run.arguments.integer("repeat");
            if (radius == 1) return run(op::RepeatedMedian3{run.input(), repeat});
            Frame result = run.input();
            for (int pass = 0; radius > 0 && pass < repeat; ++pass) result = run(op::Median{{result}, radius});
            return result;
          }};
}

Findings measureNoise(const AnalysisRun& run) {
  std::vector<double> noises;
  for (const int frame : run.sampleFrames()) noises.push_back(noiseOf(run.worker, run.input(frame)));
  Findings findings;
  findings.values = {{"sigma", median(noises)}, {"h", median(noises)}};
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
          "squared difference between "
          "its patch and the centre's (Buades, Coll and Morel, 2011). `auto` is the standard deviation of the noise in "
          "the stage's input.",
      .accepts = {Kind::Grey},
      .output = PixelType::F32,
      .parameters = {Parameter::integer("patch_radius", 3, 0, op::maxPatchRadius, Unit::Pixels,
                                        "Reach of the patches that are compared."),
                     Parameter::integer("search_radius", 10, 0, op::maxSearchRadius, Unit::Pixels,
                                        "How far to look for similar patches."),
                     Parameter::number("h", "auto", 0, anyGrey, Unit::Grey, "Strength: larger values smooth more."),
                     Parameter::number("sigma", "auto", 0, anyGrey, Unit::Grey, "Standard deviation of the noise.")},
      .run =
          [](const StageRun& run) {
            const Arguments& given = run.arguments;
            return run(op::NonLocalMeans{run.input(), given.integer("patch_radius"), given.integer("search_radius"),
                                         given.number("h"), given.number("sigma")});
          },
      .analyses = {{"Measuring noise",
                    Reading::FewFrames,
                    {},
                    [](const Arguments& given) { return given.is("h", "auto") || given.is("sigma", "auto"); },
                    measureNoise}}};
}

}  // namespace

std::vector<StageType> smoothingStages() {
  return {squareMedian(), nonLocalMeans()};
}

}  // namespace cellreel::stages
