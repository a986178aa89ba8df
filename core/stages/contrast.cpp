#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/clahe_op.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Frame levelsOf(const StageRun& run) {
  return run(op::ToLevels{run.input()}).levels;
}

StageType localEqualize() {
  return {
      .name = "local_equalize",
      .title = "Local equalization",
      .family = "Contrast",
      .help = "Evens out light and contrast by ranking each pixel among its neighbours.",
      .definition = "round(65535 × the share of the square window that is no brighter than its centre), exactly.",
      .accepts = {Kind::Grey},
      .output = PixelType::U16,
      .parameters = {Parameter::integer("radius", 31, 0, 127, Unit::Pixels,
                                        "Reach of the window; about one cell's width works well.")},
      .run = [](const StageRun& run) { return run(op::LocalRank{levelsOf(run), run.arguments.integer("radius")}); }};
}

StageType equalize() {
  return {.name = "equalize",
          .title = "Equalization",
          .family = "Contrast",
          .help = "Spreads the whole frame's grey values evenly.",
          .definition = "round(65535 × the share of the frame that is no brighter than the pixel).",
          .accepts = {Kind::Grey},
          .output = PixelType::U16,
          .run = [](const StageRun& run) { return run(op::Equalize{levelsOf(run)}); },
          .volumes = {OnVolumes::Whole}};
}

StageType clahe() {
  return {
      .name = "clahe",
      .title = "CLAHE",
      .family = "Contrast",
      .help = "Raises local contrast without blowing up the noise.",
      .definition =
          "Each tile's histogram has 256 bins over the frame's range. It is cut at `clip` times the mean bin, and "
          "what is cut off is spread over all bins. A pixel becomes 65535 × the cumulative share at its value, "
          "interpolated between bins and between the four nearest tiles.",
      .accepts = {Kind::Grey},
      .output = PixelType::U16,
      .parameters = {Parameter::integer("tile", 64, 8, 4096, Unit::Pixels, "Side of the tiles.").called("tile size"),
                     Parameter::number("clip", 3.0, 0, 256, Unit::None, "The most that contrast is raised.")
                         .called("most contrast")},
      .run =
          [](const StageRun& run) {
            return run(op::Clahe{run.input(), run.arguments.integer("tile"),
                                 static_cast<float>(run.arguments.number("clip"))});
          },
      .scratch = {.bytesPerPixel = 32}};
}

Frame standardised(Worker& worker, const Frame& input, double sigma) {
  const Frame detail = worker.run(op::Combine{input, wideBlur(worker, input, sigma)});
  const Frame variance = wideBlur(worker, worker.run(op::Multiply{detail, detail}), sigma);
  return worker.run(op::Divide{detail, worker.run(op::SquareRoot{variance})});
}

Findings measureSkew(const AnalysisRun& run) {
  double skew = 0;
  for (const int frame : run.sampleFrames)
    skew += skewOf(run.worker, standardised(run.worker, run.input(frame), run.arguments.number("sigma")));
  return Findings::of("skew", skew);
}

StageType evenOut() {
  return {.name = "even_out",
          .title = "Even out",
          .family = "Contrast",
          .help = "Gives dim and bright parts of a sheet the same contrast, with its borders bright.",
          .definition =
              "The difference from the local mean, over the local root mean square of that difference. Both means are "
              "Gaussian, on a coarser grid from sigma 6 on. Borders are the thin side of a sheet, so `auto` negates a "
              "frame whose result is skewed to the dark.",
          .accepts = {Kind::Grey},
          .output = PixelType::F32,
          .parameters = {sigmaParameter("sigma", 30, "Reach of the surroundings; about one cell's width."),
                         Parameter::choice("borders", {"auto", "bright", "dark"},
                                           "How the cells' borders look in the input.")},
          .run =
              [](const StageRun& run) {
                const Frame result = standardised(run.worker, run.input(), run.arguments.number("sigma"));
                bool dark = run.arguments.is("borders", "dark");
                if (run.arguments.is("borders", "auto"))
                  dark = (run.findings.values.contains("skew") ? run.findings.values.at("skew")
                                                               : skewOf(run.worker, result)) < 0;
                return dark ? run(op::Combine{result, {}, -1}) : result;
              },
          .scratch = {.bytesPerPixel = 16},
          .analyses = {settling("Looking at the borders", "borders", {"sigma"}, measureSkew)},
          .reuse = {.freeze = [](Arguments& settled, const Findings& findings) {
            if (settled.is("borders", "auto"))
              settled.values["borders"] = findings.values.at("skew") < 0 ? "dark" : "bright";
          }}};
}

/// Small objects make a long tail on their side of what is left without the slow changes.
Findings findDarkObjects(const AnalysisRun& run) {
  const auto darkLeadIn = [&](int frame) {
    const Frame fine = gaussianBlur(run.worker, run.input(frame), 1.5);
    const Histogram detail = histogramOf(run.worker, run.worker.run(op::Combine{fine, wideBlur(run.worker, fine, 8)}));
    constexpr double tail = 0.0003;
    return 2 * detail.quantile(0.5) - detail.quantile(tail) - detail.quantile(1 - tail);
  };
  return Findings::of("dark", medianOverSamples(run, darkLeadIn) > 0 ? 1 : 0);
}

StageType invert() {
  return {
      .name = "invert",
      .title = "Invert",
      .family = "Contrast",
      .help = "Swaps dark and bright.",
      .definition =
          "65535 - value for integers, -value for floats, and the complement of a mask. With `dark`, the frames pass "
          "unchanged unless their small objects are darker than their surroundings.",
      .accepts = {Kind::Grey, Kind::Mask},
      .parameters = {Parameter::choice("when", {"always", "dark"},
                                       "Dark inverts only a movie of dark objects, so that all come out bright.")
                         .called("invert when")},
      .run =
          [](const StageRun& run) {
            if (const auto dark = run.findings.values.find("dark");
                dark != run.findings.values.end() && dark->second == 0)
              return run.input();
            const PixelType type = run.input().type();
            const float white = type == PixelType::U8 ? maskOn : 65535;
            return run(op::Convert{run(op::Combine{run.input(), {}, -1, type == PixelType::F32 ? 0 : white}), type});
          },
      .analyses = {{"Looking at the objects",
                    Reading::FewFrames,
                    {},
                    [](const Arguments& given) { return given.is("when", "dark"); },
                    findDarkObjects}},
      .volumes = {OnVolumes::Whole, onePixel}};
}

}  // namespace

std::vector<StageType> contrastStages() {
  return {localEqualize(), equalize(), clahe(), evenOut(), invert()};
}

}  // namespace cellreel::stages
