#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

Frame withRings(Worker& worker, const Frame& labels, const Arguments& given) {
  return worker.run(op::GrowLabels{labels, given.number("gap") + given.number("width")});
}

Frame withoutGapAround(Worker& worker, const Frame& rings, const Frame& cells, const Arguments& given) {
  const Frame near = worker.run(op::GrowLabels{worker.run(op::Convert{cells, PixelType::U32}), given.number("gap")});
  return worker.run(op::KeepWhere{rings, near, false});
}

ColumnLists ringColumns(const AssaySetting& /*setting*/) {
  const Column ratio{"ring_ratio", "nucleus / ring"};
  return {.cellsByChannel = {{"ring_mean", "mean of the ring", ColumnUnit::grey()}, ratio},
          .frameByChannel = {ratio.asUsual()}};
}

Frame claimRings(const AssayRun& run) {
  return withRings(run.worker, run.scene.cells.labels, run.arguments);
}

void measureRings(const AssayRun& run, const std::vector<MeasuredChannel>& channels, Columns& columns) {
  Frame labels = keptWithin(run.worker, run.claimed, run.scene.included);
  // Dropped cells are neighbours too.
  for (const Frame& cells : {run.scene.cells.labels, run.scene.unfiltered})
    labels = withoutGapAround(run.worker, labels, cells, run.arguments);
  const op::Cells rings = run.scene.cells.covering(run.worker, labels);

  for (const MeasuredChannel& channel : channels) {
    const auto sumsOf = [&](const Frame& values) {
      return run.worker.readTable<op::IntensitySums>(run.worker.run(op::SumIntensities{rings, values}));
    };
    const auto recorded = sumsOf(channel.values);
    const auto corrected = channel.isCorrected() ? sumsOf(channel.corrected) : recorded;
    const std::vector<double> nuclei = columns.ofCells(channel.name.of("corrected_mean"));
    const std::vector<double> backgrounds = columns.ofCells(channel.name.of("background"));
    const std::string ratio = channel.name.of("ring_ratio");
    columns.fill(channel.name.of("ring_mean"), [&](int rank) { return recorded[rank].sum() / recorded[rank].count; });
    columns.fill(ratio, [&](int rank) {
      const double ring = corrected[rank].sum() / corrected[rank].count - backgrounds[rank - 1];
      return ring > 0 ? nuclei[rank - 1] / ring : NAN;
    });
    columns.frame[ratio] = columns.meanOf(ratio);
  }
}

Overlay drawRings(const OverlayRun& run) {
  const Frame rings = withRings(run.worker, run.labels, run.arguments);
  return {.outlines = withoutGapAround(run.worker, rings, run.labels, run.arguments)};
}

}  // namespace

std::vector<StageType> ringStages() {
  return {
      {.name = "ring",
       .title = "Ring",
       .family = "Assays",
       .help =
           "Adds to the tables each channel's mean in a ring around each nucleus, and the ratio of nucleus to ring.",
       .definition =
           "The labels pass unchanged. A cell's ring is the pixels beyond `gap` from every cell and within `gap` + "
           "`width` of this one, to which no other cell is nearer. The ratio is (nucleus - background) / (ring - "
           "background).",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters =
           {Parameter::number("gap", 2.0, 0, 100, Unit::Pixels, "Left out between the nucleus and its ring.")
                .called("gap to the ring"),
            Parameter::number("width", 4.0, 1, 200, Unit::Pixels, "Of the ring.").called("width of the ring")},
       .assays = {{.columns = ringColumns, .claim = claimRings, .measure = measureRings}},
       .display = {.overlay = drawRings},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
