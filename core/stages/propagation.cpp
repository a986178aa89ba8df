#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"
#include "core/stages/structuring_element.hpp"

namespace cellreel::stages {
namespace {

Frame slopesOf(Worker& worker, const Frame& input, const Arguments& given) {
  return worker.run(op::Slope{gaussianBlur(worker, input, given.number("smooth"))});
}

Frame growSeeds(const StageRun& run) {
  const Arguments& given = run.arguments;
  const Frame seeds = asLabels(run.worker, run.named.at("seeds"));
  const Frame within = run.named.contains("within") ? run(op::Convert{run.named.at("within"), PixelType::U8}) : Frame();
  // A nucleus that shows in the input must not hold its own cell back.
  const auto rim = StructuringElement::square(static_cast<int>(std::ceil(2 * given.number("smooth"))) + 1);
  const Frame free = rim.dilate(run.worker, run(op::Convert{seeds, PixelType::U8}));
  return run(op::Propagate{seeds, within ? within : run.included, slopesOf(run.worker, run.input(), given), free,
                           static_cast<float>(given.number("steepness")), static_cast<float>(given.number("edges"))});
}

Findings measureSteepness(const AnalysisRun& run) {
  constexpr double usualSlopesPerEdge = 3;
  const double usualSlope = medianOverSamples(run, [&](int frame) {
    const Frame slopes = slopesOf(run.worker, run.input(frame), run.arguments);
    return histogramOf(run.worker, slopes, run.named("within", frame)).mean();
  });
  return Findings::of("steepness", usualSlopesPerEdge * usualSlope);
}

}  // namespace

std::vector<StageType> propagationStages() {
  return {
      {.name = "propagate",
       .title = "Propagate",
       .family = "Cells",
       .help = "Grows whole cells from their nuclei, up to the edges in another channel. Each keeps its seed's number.",
       .definition =
           "Each pixel goes to the seed with the cheapest 8-connected path to it. A step costs its length times 1 + "
           "`edges` × s² / (s² + `steepness`²), rounded down, where s is the smoothed input's gradient. Edges within 2 "
           "`smooth` + 1 px of a seed are free. Seeds are kept whole, and what no path reaches stays background. "
           "`auto` is 3 times the mean gradient within the mask.",
       .accepts = {Kind::Grey},
       .output = PixelType::U32,
       .parameters = {Parameter::stage("seeds", std::string(sourceId), {Kind::Labels, Kind::Mask},
                                       "One cell grows from each object of this stage."),
                      Parameter::stage("within", "all", {Kind::Mask, Kind::Labels}, "The area that cells may cover.")
                          .called("grow within"),
                      Parameter::number("edges", 30.0, 0, 1000, Unit::None,
                                        "How much edges count against distance; 0 divides by distance alone.")
                          .called("cost of crossing an edge"),
                      Parameter::number("smooth", 1.0, 0, 50, Unit::Pixels, "Sigma of the blur before edges are found.")
                          .called("smoothing")
                          .rarely(),
                      Parameter::number("steepness", "auto", 0, anyGrey, Unit::Grey,
                                        "The gradient of a clear edge, in grey levels per pixel.")
                          .called("steepness of an edge")
                          .rarely()},
       .run = growSeeds,
       .scratch = {.bytesPerPixel = 32},
       .analyses = {settling("Measuring edges", "steepness", {"smooth"}, measureSteepness)},
       .ports = {.regions = true, .numbersFrom = "seeds"},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
