#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

/// The seeds of the basins that are large enough, numbered anew.
Frame seedsOfLargeBasins(const StageRun& run, const Frame& seeds, const Frame& basins, bool keepLabels) {
  const op::Cells cells = run(op::IndexCells{seeds});
  std::vector<u32> labels;
  const Frame areas = run(op::SumAreas{cells.covering(run.worker, basins)});
  for (u32 kept = 0; const op::Area basin : run.worker.readTable<op::Area>(areas)) {
    const bool large = static_cast<double>(basin.pixels) * seeds.size().zStep >= run.arguments.number("min_area");
    const u32 label = keepLabels ? basin.label : kept + 1;
    labels.push_back(large ? label : 0);
    kept += large ? 1 : 0;
  }
  return run(op::Relabel{cells, run.worker.uploadTable(labels)});
}

Frame splitIntoBasins(const StageRun& run) {
  const Arguments& given = run.arguments;
  const Frame mask = run.input().kind() == Kind::Grey ? Frame() : run(op::Convert{run.input(), PixelType::U8});
  const bool named = run.named.contains("landscape");
  const bool byShape = mask && !named;
  Frame landscape = named ? run.named.at("landscape") : run.input();
  landscape = gaussianBlur(run.worker, byShape ? run(op::Distance{mask}) : landscape, given.number("smooth"));
  if (mask) landscape = run(op::Combine{landscape, {}, -1});
  const op::Levels levels = run(op::ToLevels{landscape});

  const bool seeded = run.named.contains("seeds");
  Frame seeds = seeded ? run.named.at("seeds")
                       : run(op::FindBasins{
                             levels, mask,
                             byShape ? given.number("neck") : given.number("depth") * spreadOf(run.worker, landscape)});
  if (seeds.kind() == Kind::Mask) seeds = run(op::LabelComponents{seeds});
  Frame basins = run(op::Watershed{levels.levels, mask, seeds});
  if (given.number("min_area") == 0) return basins;
  return run(op::Watershed{levels.levels, mask, seedsOfLargeBasins(run, seeds, basins, seeded)});
}

}  // namespace

std::vector<StageType> watershedStages() {
  return {
      {.name = "watershed",
       .title = "Watershed",
       .family = "Cells",
       .help = "Splits a mask into single cells, or fills a sheet with cells from its dark middles.",
       .definition = "Labels count as the mask that they cover. A mask is flooded from the peaks of its distance map, "
                     "or of the stage named as `landscape`. A grey frame is flooded from its minima. The landscape is "
                     "smoothed and binned to 65,536 levels, and the water spreads 8-connected. A pixel takes the label "
                     "of the neighbour that the water reached first: at the lowest level, then in the fewest steps at "
                     "that level, then the one above, left, right, below, and the corners in raster order. Automatic "
                     "seeds are numbered in raster order; a label stage keeps its numbers.",
       .accepts = {Kind::Mask, Kind::Grey, Kind::Labels},
       .output = PixelType::U32,
       .parameters = {Parameter::stage("landscape", "input", {Kind::Grey},
                                       "Split a mask by its own shape, or by a stage's intensity.")
                          .called("split along")
                          .rarely(),
                      Parameter::stage("seeds", "auto", {Kind::Mask, Kind::Labels},
                                       "One cell grows from each object of this stage."),
                      sigmaParameter("smooth", 1, "Sigma of the blur on the landscape."),
                      Parameter::number("neck", 0.5, 0, 250, Unit::Pixels,
                                        "By shape: how much narrower than both cells their neck must be, in radius.")
                          .called("shallowest neck")
                          .onlyWhen("seeds", {"auto"}),
                      Parameter::number(
                          "depth", 0.4, 0, 10, Unit::None,
                          "By intensity: the least depth of a cell, in standard deviations of the landscape.")
                          .called("faintest border")
                          .onlyWhen("seeds", {"auto"}),
                      Parameter::number("min_area", 0.0, 0, largestArea, Unit::SquarePixels,
                                        "Smaller cells go to their neighbours.")
                          .called("smallest cell")},
       .run = splitIntoBasins,
       .scratch = {.bytesPerPixel = 44},
       .ports = {.numbersFrom = "seeds"},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
