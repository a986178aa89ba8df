#include "core/compute/ops/logic_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/scratch.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

struct FirstWound {
  /// In host memory.
  Frame mask;
  double area = 0;
  Scratch course;
};

/// The bare places that are wide enough to be a wound.
Frame gapsIn(Worker& worker, const Frame& cells, const Frame& included, const Arguments& given) {
  const double radius = std::floor(given.number("narrowest") / 2);
  const Frame sheet =
      included ? worker.run(op::RepeatBeyond{cells, included, 2 * static_cast<int>(radius) + 1}) : cells;
  const Frame bare = worker.run(op::Convert{worker.run(op::Combine{sheet, {}, -1, maskOn}), PixelType::U8});
  return keptWithin(worker, applyStage(worker, "open", bare, {{"radius", radius}}), included);
}

/// A mask's separate objects.
struct Pieces {
  Pieces(Worker& worker, const Frame& mask)
      : cells(worker.run(op::IndexCells{worker.run(op::LabelComponents{mask})})), shapes(shapesOf(worker, cells)) {}

  Frame maskWhere(Worker& worker, const std::function<bool(const op::ShapeSums&)>& keeps) const {
    std::vector<u32> kept(shapes.size());
    for (std::size_t rank = 1; rank < shapes.size(); ++rank) kept[rank] = keeps(shapes[rank]) ? 1 : 0;
    return worker.run(op::Convert{worker.run(op::Relabel{cells, worker.uploadTable(kept)}), PixelType::U8});
  }

  op::Cells cells;
  std::vector<op::ShapeSums> shapes;
};

/// A blank or blurred frame seems to have hardly any cells.
int firstFrameWithCells(const AnalysisRun& run) {
  constexpr int mostTried = 5;
  constexpr double leastShare = 0.05;
  std::vector<int> frames;
  for (int frame = 0; frame < run.frameCount && frames.size() < mostTried; ++frame) {
    if (!run.has(frame)) continue;
    const Frame cells = run.input(frame);
    if (pixelsUnder(run.worker, cells) > leastShare * static_cast<double>(cells.size().pixels())) return frame;
    frames.push_back(frame);
  }
  return frames.empty() ? 0 : frames.front();
}

Findings findWound(const AnalysisRun& run) {
  Worker& worker = run.worker;
  const Pieces gaps(worker, gapsIn(worker, run.input(firstFrameWithCells(run)), run.included, run.arguments));
  // Debris or a bridge of cells may already divide it.
  constexpr u64 smallestShare = 5;
  const u64 largest = std::ranges::max(gaps.shapes, {}, &op::ShapeSums::area).area;
  const Frame mask =
      gaps.maskWhere(worker, [&](const op::ShapeSums& gap) { return gap.area * smallestShare >= largest; });
  const Frame kept = keptOnHost(worker, mask);
  Findings findings;
  findings.keep(
      FirstWound{kept, pixelsUnder(worker, mask), {kept, run.included ? worker.download(run.included) : Frame()}},
      mask.bytes());
  if (largest == 0)
    findings.notices.emplace_back("The first frame has no gap between its cells, so there is no wound to follow.");
  return findings;
}

/// The gaps that line up along half of the first wound's length, as after the dish was put back a little aside.
Frame shiftedWound(Worker& worker, const Frame& mask, const FirstWound& first) {
  const Pieces gaps(worker, mask);
  const Point across = first.course.across();
  const op::ShapeSums largest = std::ranges::max(gaps.shapes, {}, &op::ShapeSums::area);
  const auto linesUp = [&, middle = Ellipse(largest).centre](const op::ShapeSums& gap) {
    return gap.area > 0 && std::abs((Ellipse(gap).centre - middle).dot(across)) < first.course.widthFor(first.area) / 2;
  };
  double length = 0;
  for (const op::ShapeSums& gap : gaps.shapes)
    if (linesUp(gap)) length += Ellipse(gap).extentAlong({-across.y, across.x});
  return length > first.course.length() / 2 ? gaps.maskWhere(worker, linesUp) : Frame();
}

double roughAreaOf(Worker& worker, const Frame& mask) {
  constexpr int step = 6;
  return step * step * pixelsUnder(worker, worker.run(op::Shrink{mask, step}));
}

Frame followWound(const StageRun& run) {
  const FirstWound& first = *run.findings.get<FirstWound>();
  const Frame gaps = gapsIn(run.worker, run.input(), run.included, run.arguments);
  Frame inPlace = run(op::KeepMarked{gaps, run.worker.uploadOnce(first.mask)});
  if (!first.course.crossesTheField()) return inPlace;
  const double open = roughAreaOf(run.worker, inPlace);
  if (2 * open >= first.area || 2 * open >= roughAreaOf(run.worker, gaps)) return inPlace;
  const Frame shifted = shiftedWound(run.worker, gaps, first);
  return shifted && roughAreaOf(run.worker, shifted) > 2 * open ? shifted : inPlace;
}

ColumnLists woundColumns(const AssaySetting& setting) {
  return {.frame = {setting.lengths.area("wound_area", "wound area"),
                    setting.lengths.length("wound_width", "wound width"),
                    Column("wound_closure_percent", "wound closure", {"%"}).asUsual()}};
}

void measureWound(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto first = run.findings.get<FirstWound>();
  const double open = pixelsUnder(run.worker, run.scene.cells.labels);
  columns.frame["wound_area_" + run.lengths.areaUnit()] = run.lengths.areaPerPixel() * open;
  columns.frame["wound_width_" + run.lengths.unit] =
      run.lengths.perPixel * first->course.widthFor(open) * first->course.stretchBy(run.lengths.aspect);
  columns.frame["wound_closure_percent"] = 100 * (1 - open / first->area);
}

std::vector<Rate> closingRates(const Lengths& lengths) {
  const std::string area = "wound_area_" + lengths.areaUnit();
  const std::string width = "wound_width_" + lengths.unit;
  return {{.column = area, .kind = RateKind::Closing, .name = area, .usual = true},
          {.column = width, .kind = RateKind::Closing, .name = width, .fitName = "wound", .usual = true},
          {.column = width, .kind = RateKind::Fronts, .name = "wound_front_speed_" + lengths.unit}};
}

}  // namespace

std::vector<StageType> woundStages() {
  return {{.name = "wound",
           .title = "Wound",
           .family = "Assays",
           .help = "Turns a mask of a scratched sheet into the mask of its gap, and adds the gap's size to the tables.",
           .definition = "The background, opened with a disk of width `narrowest`. In the first frame the wound is its "
                         "largest piece, with any of at least a fifth of that area. Later it is every piece that "
                         "touches the first wound, so holes elsewhere never count, and a closed wound is empty. If "
                         "much larger gaps line up beside it instead, the scratch has shifted there.",
           .accepts = {Kind::Mask},
           .output = PixelType::U8,
           .parameters = {Parameter::number("narrowest", 10.0, 0, 200, Unit::Pixels, "Narrower gaps count as closed.")
                              .called("narrowest open gap")},
           .run = followWound,
           .scratch = {.bytesPerPixel = 16},
           .analyses = {{"Finding the wound", Reading::FewFrames, {"narrowest"}, always, findWound}},
           .role = Role::FindsGaps,
           .assays = {{.columns = woundColumns, .measure = measureWound, .rates = closingRates}},
           .ports = {.regions = true}}};
}

}  // namespace cellreel::stages
