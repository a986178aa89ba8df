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

ColumnLists ringColumns(const std::string& /*id*/, const Lengths& /*lengths*/, const Findings& /*findings*/) {
  const Column ratio{"ring_ratio", "nucleus over ring"};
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
    const auto sums =
        run.worker.readTable<op::IntensitySums>(run.worker.run(op::SumIntensities{rings, channel.values}));
    const auto ringMean = [&](int rank) { return sums[rank].sum() / sums[rank].count; };
    const std::vector<double> nuclei = columns.ofCells(ofChannel("corrected_mean", channel.number));
    const std::string ratio = ofChannel("ring_ratio", channel.number);
    columns.fill(ofChannel("ring_mean", channel.number), ringMean);
    columns.fill(ratio, [&](int rank) {
      return ringMean(rank) > channel.background ? nuclei[rank - 1] / (ringMean(rank) - channel.background) : NAN;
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
       .parameters = {Parameter::number("gap", 2.0, 0, 100, Unit::Pixels, "Left out between the nucleus and its ring."),
                      Parameter::number("width", 4.0, 1, 200, Unit::Pixels, "Of the ring.")},
       .assays = {{.columns = ringColumns, .claim = claimRings, .measure = measureRings}},
       .display = {.overlay = drawRings}}};
}

}  // namespace cellreel::stages
