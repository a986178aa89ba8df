#include "core/compute/ops/logic_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

struct FirstWound {
  /// In host memory.
  Frame mask;
  double area = 0;
  double length = 0;
};

/// The bare places that are wide enough to be a wound.
Frame gapsIn(Worker& worker, const Frame& cells, const Frame& included, const Arguments& given) {
  const double radius = std::floor(given.number("narrowest") / 2);
  const Frame sheet =
      included ? worker.run(op::RepeatBeyond{cells, included, 2 * static_cast<int>(radius) + 1}) : cells;
  const Frame bare = worker.run(op::Convert{worker.run(op::Combine{sheet, {}, -1, maskOn}), PixelType::U8});
  return keptWithin(worker, applyStage(worker, "open", bare, {{"radius", radius}}), included);
}

op::ShapeSums shapeOfAll(Worker& worker, const Frame& mask) {
  return shapesOf(worker, worker.run(op::IndexCells{worker.run(op::Convert{mask, PixelType::U32})})).back();
}

/// A band's length follows from its moments. It runs along the axis that spans more of the field.
double lengthOf(Worker& worker, const Frame& wound, const Frame& included) {
  const Ellipse band(shapeOfAll(worker, wound));
  double wideness = 1.0 * wound.width() / wound.height();
  if (included) {
    const Ellipse field(shapeOfAll(worker, included));
    wideness = field.upright ? field.minor / field.major : field.major / field.minor;
  }
  const bool alongMajor = band.upright ? band.major * wideness >= band.minor : band.major >= band.minor * wideness;
  return (alongMajor ? band.major : band.minor) * std::sqrt(12) / 4;
}

Findings findWound(const AnalysisRun& run) {
  Worker& worker = run.worker;
  int first = 0;
  while (first + 1 < run.frameCount && !run.has(first)) ++first;
  const Frame gaps = gapsIn(worker, run.input(first), run.included, run.arguments);
  const op::Cells pieces = worker.run(op::IndexCells{worker.run(op::LabelComponents{gaps})});
  const auto shapes = shapesOf(worker, pieces);

  // Debris or a bridge of cells may already divide it.
  constexpr u64 smallestShare = 5;
  const u64 largest = std::ranges::max(shapes, {}, &op::ShapeSums::area).area;
  std::vector<u32> kept(shapes.size());
  for (std::size_t rank = 1; rank < shapes.size(); ++rank)
    kept[rank] = shapes[rank].area * smallestShare >= largest ? 1 : 0;
  const Frame mask = worker.run(op::Convert{worker.run(op::Relabel{pieces, worker.uploadTable(kept)}), PixelType::U8});

  const FirstWound wound{keptOnHost(worker, mask), pixelsUnder(worker, mask),
                         largest > 0 ? lengthOf(worker, mask, run.included) : 0};
  Findings findings;
  findings.keep(wound, mask.bytes());
  if (largest == 0)
    findings.notices.emplace_back("The first frame has no gap between its cells, so there is no wound to follow.");
  return findings;
}

Frame followWound(const StageRun& run) {
  return run(op::KeepMarked{gapsIn(run.worker, run.input(), run.included, run.arguments),
                            run.worker.upload(run.findings.get<FirstWound>()->mask)});
}

ColumnNames woundColumns(const std::string& /*id*/, const Lengths& lengths) {
  return {.frame = {"wound_area_" + lengths.areaUnit(), "wound_width_" + lengths.unit, "wound_closure_percent"}};
}

void measureWound(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto first = run.findings.get<FirstWound>();
  const double open = pixelsUnder(run.worker, run.scene.cells.labels);
  columns.frame["wound_area_" + run.lengths.areaUnit()] = run.lengths.areaPerPixel() * open;
  columns.frame["wound_width_" + run.lengths.unit] = open > 0 ? run.lengths.perPixel * open / first->length : 0;
  columns.frame["wound_closure_percent"] = 100 * (1 - open / first->area);
}

std::vector<Rate> closingRates(const Lengths& lengths) {
  const std::string area = "wound_area_" + lengths.areaUnit();
  const std::string width = "wound_width_" + lengths.unit;
  return {{area, RateKind::Closing, area}, {width, RateKind::Closing, width, "wound"}};
}

}  // namespace

std::vector<StageType> woundStages() {
  return {{.name = "wound",
           .title = "Wound",
           .family = "Assays",
           .help = "Turns a mask of a scratched sheet into the mask of its gap, and adds the gap's size to the tables.",
           .definition =
               "The background, opened with a disk of width `narrowest`. In the first frame the wound is its largest "
               "piece, "
               "with any of at least a fifth of that area. Later it is every piece that touches the first wound, so "
               "holes elsewhere never count, and a closed wound is empty.",
           .accepts = {Kind::Mask},
           .output = PixelType::U8,
           .parameters = {Parameter::number("narrowest", 10.0, 0, 200, Unit::Pixels, "Narrower gaps count as closed.")},
           .run = followWound,
           .scratchBytesPerPixel = 16,
           .analyses = {{"Finding the wound", Reading::FewFrames, {"narrowest"}, always, findWound}},
           .honoursRegions = true,
           .role = Role::FindsGaps,
           .assays = {{.columns = woundColumns, .measure = measureWound, .rates = closingRates}}}};
}

}  // namespace cellreel::stages
