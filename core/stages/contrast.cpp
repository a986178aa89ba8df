#include "core/ops/filter_ops.hpp"
#include "core/ops/level_ops.hpp"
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
          .parameters = {},
          .run = [](const StageRun& run) { return run(op::Equalize{levelsOf(run)}); }};
}

}  // namespace

std::vector<StageType> contrastStages() {
  return {localEqualize(), equalize()};
}

}  // namespace cellreel::stages
