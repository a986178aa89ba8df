#include "core/compute/histogram.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/stages/families.hpp"
#include "core/stages/structuring_element.hpp"

namespace cellreel::stages {
namespace {

constexpr int elementScratchBytes = 44;

StructuringElement elementOf(const Arguments& given) {
  if (given.is("shape", "drawn")) return StructuringElement::drawn(parseGrid(given.text("element")).value());
  const int radius = given.integer("radius");
  if (given.is("shape", "square")) return StructuringElement::square(radius);
  return given.is("shape", "disk") ? StructuringElement::disk(radius) : StructuringElement::cross(radius);
}

/// Two operations, each of which may round up to a whole slice.
double reachOfShape(const Arguments& given) {
  return 4 * given.numberOr("radius", 0);
}

enum class Operation { Erode, Dilate };

Frame applyInTurn(const StageRun& run, const std::vector<Operation>& operations) {
  const StructuringElement element = elementOf(run.arguments);
  const int radius = run.arguments.is("shape", "drawn") ? Grid::maxSide / 2 : run.arguments.integer("radius");
  Frame result = inputBeyondRegions(run, radius * static_cast<int>(operations.size()));
  for (const Operation operation : operations)
    result = operation == Operation::Erode ? element.erode(run.worker, result) : element.dilate(run.worker, result);
  return result;
}

StageType shaped(std::string name, std::string title, std::string help, std::string definition,
                 const std::vector<Operation>& operations) {
  return {
      .name = std::move(name),
      .title = std::move(title),
      .family = "Morphology",
      .help = std::move(help),
      .definition = std::move(definition),
      .accepts = {Kind::Grey, Kind::Mask},
      .parameters = {Parameter::integer("radius", 1, 0, 255, Unit::Pixels, "Reach of the shape.")
                         .onlyWhen("shape", {"disk", "square", "cross"}),
                     Parameter::choice("shape", {"disk", "square", "cross", "drawn"}, "The structuring element."),
                     Parameter::grid("element", "0 1 0 / 1 1 1 / 0 1 0", "The shape, row by row, centred on the pixel.")
                         .called("drawn shape")
                         .rarely()
                         .onlyWhen("shape", {"drawn"})},
      .run = [operations](const StageRun& run) { return applyInTurn(run, operations); },
      .scratch = {.bytesPerPixel = elementScratchBytes},
      .ports = {.regions = true},
      .volumes = {OnVolumes::Either, reachOfShape}};
}

StageType subtractBackground() {
  return {
      .name = "subtract_background",
      .title = "Subtract background",
      .family = "Morphology",
      .help = "Removes uneven light and the camera's offset, and keeps what is narrower than the shape.",
      .definition = "The top-hat: the frame less its opening. With `dark`, its closing less the frame.",
      .accepts = {Kind::Grey},
      .parameters = {Parameter::integer("radius", 25, 0, 255, Unit::Pixels,
                                        "Reach of the shape; more than a cell's radius."),
                     Parameter::choice("shape", {"square", "disk"}, "A square is much faster."),
                     Parameter::flag("dark", false, "Cells are darker than the background. They come out bright.")},
      .run =
          [](const StageRun& run) {
            using enum Operation;
            const bool dark = run.arguments.flag("dark");
            const Frame background = applyInTurn(run, {dark ? Dilate : Erode, dark ? Erode : Dilate});
            return run(op::Convert{run(op::Combine{run.input(), background, dark ? -1.F : 1.F}), run.input().type()});
          },
      .scratch = {.bytesPerPixel = elementScratchBytes},
      .volumes = {OnVolumes::Either, reachOfShape}};
}

StageType reconstruct() {
  return {
      .name = "reconstruct",
      .title = "Reconstruction",
      .family = "Morphology",
      .help =
          "Flattens small peaks or pits and keeps every outline; on masks, keeps the objects that a marker touches.",
      .definition =
          "Grey reconstruction, 8-connected, to convergence. By dilation, the marker is max(frame - h, 0) and "
          "spreads under the frame; by erosion it is frame + h and spreads over it. A marker is first clipped to "
          "the frame, and `h` is rounded for integers. `auto` is 5 times the noise.",
      .accepts = {Kind::Grey, Kind::Mask},
      .parameters = {Parameter::stage("marker", "h", {}, "Where the reconstruction starts."),
                     Parameter::number("h", "auto", 0, anyGrey, Unit::Grey, "Height of the peaks or pits that go.")
                         .called("height")
                         .onlyWhen("marker", {"h"}),
                     Parameter::choice("by", {"dilation", "erosion"}, "Dilation flattens peaks, and erosion pits.")
                         .called("flatten by")},
      .run =
          [](const StageRun& run) {
            return run(op::Reconstruct{run.input(), run.at("marker"), static_cast<float>(run.arguments.number("h")),
                                       run.arguments.is("by", "dilation")});
          },
      .scratch = {.bytesPerPixel = 28},
      .analyses = {measuring(
          "Measuring noise", "h", {},
          [](const AnalysisRun& run, const Frame& input) { return 5 * noiseOf(run.worker, input); })},
      .volumes = {OnVolumes::Either}};
}

}  // namespace

std::vector<StageType> morphologyStages() {
  using enum Operation;
  return {shaped("erode", "Erode", "Shrinks bright objects.",
                 "The least value under the shape. A disk is x² + y² ≤ radius². In a volume it is a ball, a square is "
                 "a box, and a drawn shape stays flat.",
                 {Erode}),
          shaped("dilate", "Dilate", "Grows bright objects.", "The greatest value under the mirrored shape.", {Dilate}),
          shaped("open", "Open", "Removes bright details that are smaller than the shape.", "Erosion, then dilation.",
                 {Erode, Dilate}),
          shaped("close", "Close", "Fills dark gaps that are smaller than the shape.", "Dilation, then erosion.",
                 {Dilate, Erode}),
          subtractBackground(),
          reconstruct()};
}

}  // namespace cellreel::stages
