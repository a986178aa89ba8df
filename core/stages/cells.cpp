#include <fmt/format.h>

#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

StageType label() {
  return {.name = "label",
          .title = "Label",
          .family = "Cells",
          .help = "Makes each separate object of a mask a cell.",
          .definition =
              "Connected components, numbered in raster order of their first pixel. In a volume, 8 stands for 26 "
              "neighbours and 4 for 6.",
          .accepts = {Kind::Mask},
          .output = PixelType::U32,
          .parameters = {Parameter::choice("connectivity", {"8", "4"},
                                           "With 8, pixels that meet at a corner belong together.")
                             .called("neighbours of a pixel")},
          .run =
              [](const StageRun& run) {
                return run(op::LabelComponents{run.input(), run.arguments.is("connectivity", "4") ? 4 : 8});
              },
          .volumes = {OnVolumes::Whole}};
}

Findings lookAtLabels(const AnalysisRun& run) {
  Findings findings;
  const auto read = [&](int frame) { return run.worker.download(run.input(frame)); };
  const LabelLook look = run.input(0).kind() == Kind::Labels ? LabelLook() : lookOf(run.frameCount, read);
  findings.notices = look.notices;
  if (run.source.info().colour && !run.source.info().coloursApart)
    findings.notices.emplace_back("Only one of the colours is read. To tell all apart, use the stage labels_from.");
  findings.keep(look, 0);
  return findings;
}

StageType movieAsLabels() {
  return {.name = "as_labels",
          .title = "As labels",
          .family = "Cells",
          .help = "Takes a label movie made elsewhere, such as by Cellpose or StarDist, as it is.",
          .definition =
              "Each value is a cell's number, and 0 is background. A cell may have several pieces. A mask or a map of "
              "classes is split into its objects.",
          .accepts = {Kind::Grey, Kind::Labels},
          .output = PixelType::U32,
          .run =
              [](const StageRun& run) {
                const auto look = run.findings.get<LabelLook>();
                return cellsOfFile(run, look ? *look : LabelLook());
              },
          .analyses = {{"Looking at the labels", Reading::FewFrames, {}, always, lookAtLabels}},
          .role = Role::ImportsNumbers,
          .volumes = {OnVolumes::Whole}};
}

Frame dropCells(const StageRun& run) {
  const Arguments& given = run.arguments;
  const op::Cells cells = run(op::IndexCells{run.input()});
  const auto shapes = shapesOf(run.worker, cells);
  const bool byIntensity = !given.is("min_intensity", "any") || !given.is("max_intensity", "any");
  const auto intensities =
      byIntensity ? run.worker.readTable<op::IntensitySums>(run(op::SumIntensities{cells, run.named.at("intensity")}))
                  : std::vector<op::IntensitySums>(shapes.size());
  const auto between = [&](const std::string& what) {
    return [low = given.numberOr("min_" + what, -HUGE_VAL),
            high = given.numberOr("max_" + what, HUGE_VAL)](double value) { return value >= low && value <= high; };
  };
  const auto areaFits = between("area");
  const auto intensityFits = between("intensity");
  const bool dropBorder = given.flag("border");
  std::vector<u32> labels(shapes.size());
  for (std::size_t rank = 1; rank < shapes.size(); ++rank) {
    const auto area = static_cast<double>(shapes[rank].area);
    if (areaFits(area * run.input().size().zStep) && intensityFits(intensities[rank].sum() / area) &&
        (!dropBorder || shapes[rank].onBorder == 0))
      labels[rank] = shapes[rank].label;
  }
  return run(op::Relabel{cells, run.worker.uploadTable(labels)});
}

StageType filterCells() {
  return {.name = "filter_cells",
          .title = "Filter cells",
          .family = "Cells",
          .help = "Drops debris, clumps and cells that the frame cuts off.",
          .definition =
              "Keeps the cells whose area and mean intensity lie within the limits, which are included. They keep "
              "their numbers.",
          .accepts = {Kind::Labels},
          .output = PixelType::U32,
          .parameters =
              {Parameter::number("min_area", 0.0, 0, largestArea, Unit::SquarePixels, "Smaller cells are dropped.")
                   .called("smallest cell"),
               Parameter::number("max_area", "any", 0, largestArea, Unit::SquarePixels, "Larger cells are dropped.")
                   .called("largest cell"),
               Parameter::number("min_intensity", "any", -anyGrey, anyGrey, Unit::Grey, "Dimmer cells are dropped."),
               Parameter::number("max_intensity", "any", -anyGrey, anyGrey, Unit::Grey, "Brighter cells are dropped."),
               Parameter::stage("intensity", std::string(sourceId), {Kind::Grey}, "Where the intensity is measured."),
               Parameter::flag("border", false, "Drop the cells that touch the frame's edge.")
                   .called("drop cells at the edge")},
          .run = dropCells,
          .objection =
              [](const Arguments& given) {
                for (const std::string what : {"area", "intensity"})
                  if (given.numberOr("min_" + what, -HUGE_VAL) > given.numberOr("max_" + what, HUGE_VAL))
                    return fmt::format("Its min_{0} must not exceed its max_{0}.", what);
                return std::string();
              },
          .role = Role::DropsCells,
          .volumes = {OnVolumes::Whole}};
}

StageType growCells() {
  return {.name = "grow_cells",
          .title = "Grow cells",
          .family = "Cells",
          .help = "Widens cells without letting them overlap.",
          .definition =
              "Each pixel within the distance of a cell takes the label of the nearest cell pixel; among equally near "
              "ones the leftmost, then the topmost.",
          .accepts = {Kind::Labels},
          .output = PixelType::U32,
          .parameters = {Parameter::number("distance", 3.0, 0, 1000, Unit::Pixels, "How far the cells grow.")},
          .run = [](const StageRun& run) { return run(op::GrowLabels{run.input(), run.arguments.number("distance")}); },
          .scratch = {.bytesPerPixel = 12},
          .volumes = {OnVolumes::Whole, [](const Arguments& given) { return given.numberOr("distance", 0); }}};
}

}  // namespace

std::vector<StageType> cellStages() {
  return {label(), movieAsLabels(), filterCells(), growCells()};
}

}  // namespace cellreel::stages
