#include "core/results/measurer.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/compute/histogram.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/tracking/lineage.hpp"
#include "core/stages/registration.hpp"

namespace cellreel {
namespace {

double pixelsUnder(Worker& worker, const Frame& mask) {
  return worker.readTable<op::Extent>(worker.run(op::FindExtent{mask, mask})).front().count;
}

/// A 12-bit camera writes 16-bit files, and shows its limit only by reaching it.
float saturationOf(Worker& worker, SampleType type, const Frame& values) {
  if (type == SampleType::UInt8) return UINT8_MAX;
  if (type != SampleType::UInt16) return HUGE_VALF;
  const float highest = rangeOf(worker, values).high();
  return highest == 4095 || highest == 16383 ? highest : UINT16_MAX;
}

double meanOfFinite(const std::vector<double>& values) {
  double sum = 0;
  double count = 0;
  for (const double value : values)
    if (std::isfinite(value)) std::tie(sum, count) = std::pair(sum + value, count + 1);
  return sum / count;
}

}  // namespace

struct Measurer::Scene {
  op::Cells cells;
  /// Optional, as are the rings.
  Frame included;
  Frame rings;
  Frame covered;
  Frame background;
};

Measurer::Measurer(Lane& lane, Plan& plan, const Markup& markup)
    : lane_(lane), plan_(plan), lengths_(plan.source().info()), cellsNode_(plan.output()), coveredNode_(plan.output()) {
  if (kindOf(plan.nodes()[cellsNode_].type) == Kind::Grey)
    throw InputError("Only a mask or labels can be measured, and the chain ends in grey frames. Add a threshold.");
  if (const int tracker = plan.lastStageOf(trackType);
      tracker >= 0 && plan.contentOf(plan.nodeAfter(tracker + 1), 0) == plan.contentOf(cellsNode_, 0)) {
    coveredNode_ = cellsNode_ = plan.nodeAfter(tracker);
    renaming_ = plan.stages()[tracker]->findings.lineage;
  }
  for (int index = plan.stageCount() - 1; index >= 0; --index)
    if (const std::string& type = plan.stages()[index]->type->name;
        plan.stages()[index]->enabled && (type == "filter_cells" || type == woundType))
      coveredNode_ = plan.nodeAfter(index);
  for (int channel = 0; channel < plan.source().info().channels; ++channel)
    channelNodes_.push_back(
        plan.addRegistered(lane.engine(), plan.source().with({channel, {}}).keepingNonFinite(), plan.stageCount()));
  if (!markup.regions.empty()) included_ = includedPixels(markup.regions, plan.source().size());
  if (const int ring = plan.lastStageOf(ringType); ring >= 0)
    ring_ = {plan.stages()[ring]->arguments.number("gap"), plan.stages()[ring]->arguments.number("width")};
  if (plan.lastStageOf(woundType) >= 0) wound_ = firstWound();
  if (std::ranges::any_of(plan.stages(), [](const auto& stage) { return stage->enabled && stage->type->motion; }))
    alwaysIncluded_ = includedThroughout();
  nameColumns();
}

Frame Measurer::includedThroughout() const {
  Worker& worker = lane_.worker();
  Frame common = includedAt(0);
  for (int frame = 1; frame < plan_.source().frameCount(); ++frame) {
    common = worker.run(op::KeepWhere{common, includedAt(frame)});
    worker.finish();
  }
  return worker.download(common);
}

void Measurer::nameColumns() {
  const std::string& unit = lengths_.unit;
  auto& cells = empty_.cells.columns;
  auto& frame = empty_.frame.columns;
  cells = {"frame", "time_s", "label", "x_px", "y_px"};
  if (unit != "px") cells.insert(cells.end(), {"x_" + unit, "y_" + unit});
  cells.insert(cells.end(), {"area_" + unit + "2", "perimeter_" + unit, "major_axis_" + unit, "minor_axis_" + unit,
                             "eccentricity", "circularity", "touches_border"});
  frame = {"frame", "time_s", "count", "confluence_percent", "mean_area_" + unit + "2"};
  if (wound_) frame.insert(frame.end(), {"wound_area_" + unit + "2", "wound_width_" + unit, "wound_closure_percent"});
  for (std::size_t channel = 0; channel < channelNodes_.size(); ++channel) {
    const auto add = [&](std::vector<std::string>& columns, std::initializer_list<const char*> names) {
      for (const char* name : names) columns.push_back(fmt::format("{}_ch{}", name, channel));
    };
    add(cells, {"mean", "sum", "min", "max", "background", "corrected_mean", "corrected_sum", "saturated_pixels"});
    add(frame, {"mean", "background", "corrected_mean"});
    if (ring_) add(cells, {"ring_mean", "ring_ratio"});
    if (ring_) add(frame, {"ring_ratio"});
  }
}

/// A band's length follows from its moments. It runs along the axis that spans more of the frame.
Measurer::Wound Measurer::firstWound() const {
  Worker& worker = lane_.worker();
  const Frame mask = plan_.stages()[plan_.lastStageOf(woundType)]->findings.maskFor(worker);
  const op::Cells whole = worker.run(op::IndexCells{worker.run(op::Convert{mask, PixelType::U32})});
  if (whole.count == 0) return {};
  const op::ShapeSums sums = worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{whole})).back();
  const Ellipse band(sums);
  const Size size = mask.size();
  const bool alongMajor =
      band.major / (band.upright ? size.height : size.width) >= band.minor / (band.upright ? size.width : size.height);
  return {static_cast<double>(sums.area), (alongMajor ? band.major : band.minor) * std::sqrt(12) / 4};
}

std::vector<int> Measurer::targetsAt(int frame) const {
  std::vector<int> targets{cellsNode_, coveredNode_};
  for (int channel = 0; channel < std::ssize(channelNodes_); ++channel)
    if (hasChannel(channel, frame)) targets.push_back(channelNodes_[channel]);
  return targets;
}

Frame Measurer::includedAt(int frame) const {
  Worker& worker = lane_.worker();
  Frame included = included_ ? worker.upload(included_) : Frame();
  const Size size = plan_.source().size();
  std::optional<Transform> drift;
  for (const auto& stage : plan_.stages())
    if (stage->enabled && stage->type->motion)
      drift = drift.value_or(Transform()) * stages::registrationAt(stage->findings, frame, size);
  if (!drift) return included;
  const Frame inside = worker.run(op::MarkInside{size, drift->map()});
  return included ? worker.run(op::KeepWhere{inside, included}) : inside;
}

FrameMeasures Measurer::measure(int frame, std::span<const Frame> targets) const {
  FrameMeasures measures = measureLabels(frame, targets);
  nameByTrack(frame, measures.cells);
  return measures;
}

FrameMeasures Measurer::measure(int frame) const {
  std::string key = fmt::format("measures {} {}", ring_ ? ring_->first : -1, ring_ ? ring_->second : -1);
  for (const int node : targetsAt(frame)) key += ", " + plan_.contentOf(node, frame);
  auto known = lane_.engine().tables().find<FrameMeasures>(keyOf(key));
  if (!known) {
    known = std::make_shared<const FrameMeasures>(
        measureLabels(frame, lane_.evaluate(plan_, targetsAt(frame), frame).frames));
    lane_.engine().tables().keep(
        keyOf(key), known,
        known->cells.values.size() * sizeof(double) + 2 * known->cells.columns.size() * sizeof(std::string));
  }
  FrameMeasures measures = *known;
  nameByTrack(frame, measures.cells);
  return measures;
}

FrameMeasures Measurer::measureLabels(int frame, std::span<const Frame> targets) const {
  Worker& worker = lane_.worker();
  FrameMeasures measures = empty_;
  measures.frame.addBlankRows(1);
  if (plan_.source().has(frame)) {
    Scene scene{{}, includedAt(frame), {}, targets[1], {}};
    const auto within = [&](const Frame& of) {
      return scene.included ? worker.run(op::KeepWhere{of, scene.included}) : of;
    };
    const Frame labels =
        within(targets[0].kind() == Kind::Mask ? worker.run(op::LabelComponents{targets[0]}) : targets[0]);
    scene.cells = worker.run(op::IndexCells{labels});
    scene.covered = within(scene.covered);
    scene.background = worker.run(op::KeepWhere{
        scene.included ? scene.included : worker.run(op::MarkInside{labels.size(), {}}), scene.covered, false});
    if (!wound_) scene.background = worker.run(op::KeepWhere{scene.background, labels, false});
    if (ring_) {
      // Dropped cells are neighbours too.
      const Frame near =
          worker.run(op::GrowLabels{worker.run(op::Convert{scene.covered, PixelType::U32}), ring_->first});
      const Frame grown = worker.run(op::GrowLabels{labels, ring_->first + ring_->second});
      scene.rings = within(worker.run(op::KeepWhere{worker.run(op::KeepWhere{grown, near, false}),
                                                    worker.run(op::GrowLabels{labels, ring_->first}), false}));
      scene.background = worker.run(op::KeepWhere{scene.background, grown, false});
    }

    measures.cells.addBlankRows(scene.cells.count);
    addShapes(scene, measures);
    for (int channel = 0, target = 2; channel < std::ssize(channelNodes_); ++channel)
      if (hasChannel(channel, frame)) addChannel(scene, channel, targets[target++], measures);
  }
  for (Table* table : {&measures.cells, &measures.frame}) {
    table->fill("frame", [&](std::size_t /*row*/) { return frame; });
    table->fill("time_s", [&](std::size_t /*row*/) { return plan_.source().info().timeOf(frame).value_or(NAN); });
  }
  return measures;
}

void Measurer::addShapes(const Scene& scene, FrameMeasures& measures) const {
  Worker& worker = lane_.worker();
  const auto sums = worker.readTable<op::ShapeSums>(worker.run(op::SumShapes{scene.cells}));
  const auto edges = worker.readTable<op::EdgeCounts>(worker.run(op::CountEdges{scene.cells, scene.included}));
  const std::vector<Ellipse> shapes(sums.begin() + 1, sums.end());
  const auto areaOf = [&](std::size_t row) { return static_cast<double>(sums[row + 1].area); };
  const double scale = lengths_.perPixel;
  const std::string& unit = lengths_.unit;

  Table& cells = measures.cells;
  cells.fill("label", [&](std::size_t row) { return sums[row + 1].label; });
  for (const auto& [name, factor] : {std::pair<std::string, double>{"px", 1}, {unit, scale}}) {
    cells.fill("x_" + name, [&, by = factor](std::size_t row) { return by * shapes[row].centre.x; });
    cells.fill("y_" + name, [&, by = factor](std::size_t row) { return by * shapes[row].centre.y; });
  }
  cells.fill("area_" + unit + "2", [&](std::size_t row) { return scale * scale * areaOf(row); });
  cells.fill("perimeter_" + unit, [&](std::size_t row) { return scale * perimeterOf(edges[row + 1]); });
  cells.fill("major_axis_" + unit, [&](std::size_t row) { return scale * shapes[row].major; });
  cells.fill("minor_axis_" + unit, [&](std::size_t row) { return scale * shapes[row].minor; });
  cells.fill("eccentricity", [&](std::size_t row) { return shapes[row].eccentricity(); });
  cells.fill("circularity", [&](std::size_t row) {
    return 4 * std::numbers::pi * areaOf(row) / std::pow(perimeterOf(edges[row + 1]), 2);
  });
  cells.fill("touches_border", [&](std::size_t row) { return sums[row + 1].onBorder | edges[row + 1].cutOff; });

  const auto set = [&](const std::string& column, double value) {
    measures.frame.fill(column, [=](std::size_t /*row*/) { return value; });
  };
  // A field that shrank as it drifted would look like growth.
  const Frame counted = alwaysIncluded_ ? worker.upload(alwaysIncluded_) : scene.included;
  const double field = counted ? pixelsUnder(worker, counted) : static_cast<double>(scene.covered.size().pixels());
  set("count", scene.cells.count);
  set("confluence_percent",
      100 * pixelsUnder(worker, alwaysIncluded_ ? worker.run(op::KeepWhere{scene.covered, counted}) : scene.covered) /
          field);
  set("mean_area_" + unit + "2", meanOfFinite(cells.column("area_" + unit + "2")));
  if (!wound_) return;
  const double open = pixelsUnder(worker, scene.cells.labels);
  set("wound_area_" + unit + "2", scale * scale * open);
  set("wound_width_" + unit, open > 0 ? scale * open / wound_->length : 0);
  set("wound_closure_percent", 100 * (1 - open / wound_->area));
}

void Measurer::addChannel(const Scene& scene, int channel, const Frame& values, FrameMeasures& measures) const {
  Worker& worker = lane_.worker();
  const auto sums = worker.readTable<op::IntensitySums>(worker.run(
      op::SumIntensities{scene.cells, values, saturationOf(worker, plan_.source().info().sampleType, values)}));
  const bool anyBackground =
      worker.readTable<op::Extent>(worker.run(op::FindExtent{values, scene.background})).front().count > 0;
  const double background = anyBackground ? histogramOf(worker, values, scene.background).background().first : NAN;

  const auto named = [&](const char* name) { return fmt::format("{}_ch{}", name, channel); };
  const auto fill = [&](const char* name, const auto& value) {
    measures.cells.fill(named(name), [&](std::size_t row) {
      return sums[row + 1].count > 0 ? static_cast<double>(value(sums[row + 1])) : NAN;
    });
  };
  using Sums = const op::IntensitySums&;
  fill("mean", [](Sums cell) { return cell.sum() / cell.count; });
  fill("sum", [](Sums cell) { return cell.sum(); });
  fill("min", [](Sums cell) { return cell.range.low(); });
  fill("max", [](Sums cell) { return cell.range.high(); });
  fill("background", [&](Sums /*cell*/) { return background; });
  fill("corrected_mean", [&](Sums cell) { return cell.sum() / cell.count - background; });
  fill("corrected_sum", [&](Sums cell) { return cell.sum() - background * cell.count; });
  fill("saturated_pixels", [](Sums cell) { return cell.saturated; });

  std::vector<const char*> averaged{"mean", "corrected_mean"};
  if (scene.rings) {
    const auto rings = worker.readTable<op::IntensitySums>(
        worker.run(op::SumIntensities{{scene.rings, scene.cells.ranks, scene.cells.count}, values}));
    const auto ringMean = [&](Sums cell) {
      return rings[&cell - sums.data()].sum() / rings[&cell - sums.data()].count;
    };
    fill("ring_mean", ringMean);
    fill("ring_ratio", [&](Sums cell) {
      return ringMean(cell) > background ? (cell.sum() / cell.count - background) / (ringMean(cell) - background) : NAN;
    });
    averaged.push_back("ring_ratio");
  }
  measures.frame.fill(named("background"), [&](std::size_t /*row*/) { return background; });
  for (const char* name : averaged)
    measures.frame.fill(named(name),
                        [&](std::size_t /*row*/) { return meanOfFinite(measures.cells.column(named(name))); });
}

void Measurer::nameByTrack(int frame, Table& cells) const {
  if (!renaming_ || cells.rowCount() == 0) return;
  const std::vector<Spot>& spots = renaming_->detections.at(frame)->spots;
  const std::vector<double> labels = cells.column("label");
  cells.fill("label", [&](std::size_t row) {
    return renaming_->ids[frame].at(std::ranges::lower_bound(spots, static_cast<u32>(labels[row]), {}, &Spot::label) -
                                    spots.begin());
  });
  cells.sortBy("label");
}

}  // namespace cellreel
