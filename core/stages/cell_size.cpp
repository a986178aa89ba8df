#include <fmt/format.h>
#include <numeric>

#include <numbers>

#include "core/base/disk.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/measuring/size_estimate.hpp"
#include "core/methods/texture.hpp"
#include "core/stages/families.hpp"
#include "core/stages/midrange.hpp"
#include "core/stages/phase_contrast.hpp"

// Each look has a rough segmentation that depends little on the size that it assumes, and is run until the two agree.
namespace cellreel::stages {
namespace {

constexpr double smallestDiameter = 4;
constexpr double largestDiameter = 500;
constexpr double usualDiameter = 40;
constexpr double blobDiameter = 24;

/// The value at which `share` of the sum of all values is reached, so that specks count for little; 0 if there are
/// none.
double weightedQuantile(std::vector<double> values, double share = 0.5) {
  std::ranges::sort(values);
  double left = std::accumulate(values.begin(), values.end(), 0.0) * share;
  for (const double value : values)
    if (left -= value; left <= 0) return value;
  return 0;
}

/// The diameter of the cell that a typical cell pixel belongs to.
double typicalDiameter(Worker& worker, const Frame& labels, double share = 0.5) {
  std::vector<double> areas;
  for (const op::ShapeSums& cell : shapesOf(worker, worker.run(op::IndexCells{labels})))
    areas.push_back(static_cast<double>(cell.area));
  return diameterOfDisk(weightedQuantile(areas, share));
}

/// A reduced frame on which cells of `diameter` are still `kept` pixels wide.
struct Trial {
  Trial(Worker& worker, const Frame& input, double fullDiameter, double kept)
      : factor(greater(1, static_cast<int>(fullDiameter / kept))),
        diameter(fullDiameter / factor),
        frame(factor > 1 ? worker.run(op::Shrink{input, factor}) : input) {}

  int factor;
  double diameter;
  Frame frame;
};

Frame blobsIn(Worker& worker, const Trial& trial) {
  const double diameter = trial.diameter;
  const Frame flat =
      applyStage(worker, "subtract_background", gaussianBlur(worker, trial.frame, greater(1.0, 0.04 * diameter)),
                 {{"radius", 1.5 * diameter}});
  const ObjectLevels levels(worker, flat);
  const Frame mask = applyStage(
      worker, "threshold", flat,
      {{"method", "midrange"}, {"radius", 0.4 * diameter}, {"floor", levels.floor}, {"ceiling", levels.ceiling}});
  return applyStage(worker, "fill_holes", mask, {{"max_area", diameter * diameter}});
}

/// From the largest disks that fit into the objects, which touching does not change.
double measureBlobs(Worker& worker, const Frame& input, double assumed) {
  constexpr double diametersPerRadius = 2.5;  // nuclei are oval
  const Trial trial(worker, input, assumed, blobDiameter);
  const Frame depth = applyStage(worker, "distance", blobsIn(worker, trial));
  const op::Cells cells =
      worker.run(op::IndexCells{applyStage(worker, "watershed", worker.run(op::Convert{depth, PixelType::U8}))});
  std::vector<double> radii;
  for (const op::IntensitySums& cell :
       worker.readTable<op::IntensitySums>(worker.run(op::SumIntensities{cells, depth})))
    if (cell.count > 0 && cell.range.high() > 2) radii.push_back(cell.range.high() - 0.5);
  return trial.factor * diametersPerRadius * weightedQuantile(radii);
}

/// The mean of `slopes` along the outlines that a diameter gives.
double steepnessOfBlobs(Worker& worker, const Frame& input, const Frame& slopes, double diameter) {
  const Trial trial(worker, input, diameter, 2 * blobDiameter);
  const Frame outlines = worker.run(op::Slope{enlarged(worker, blobsIn(worker, trial), trial.factor, input.size())});
  return meanProductOf(worker, outlines, slopes) / histogramOf(worker, outlines).mean();
}

double measurePhase(Worker& worker, const Frame& input, double assumed) {
  const auto [factor, diameter, frame] = Trial(worker, input, assumed, 80);
  const Frame score = phaseScoreOf(worker, frame, diameter, phaseContrastOf(worker, frame, diameter));
  const auto above = [&](const Frame& values, double level) {
    return applyStage(worker, "threshold", values, {{"method", "manual"}, {"value", level}});
  };
  const Frame filled = applyStage(worker, "fill_holes", above(score, 0.86), {{"max_area", 0.2 * diameter * diameter}});
  const Frame cells = applyStage(worker, "watershed", above(gaussianBlur(worker, filled, 0.05 * diameter), 127),
                                 {{"smooth", 0.05 * diameter}, {"neck", 0.06 * diameter}});
  // Without the right size the cells fall apart more often than they merge.
  constexpr double largerShare = 0.65;
  constexpr double withTheirRims = 1.05;
  return factor * withTheirRims * typicalDiameter(worker, cells, largerShare);
}

double settledDiameter(const std::function<double(double)>& measure, double diameter = usualDiameter) {
  constexpr int mostRounds = 5;
  for (int round = 0; round < mostRounds; ++round) {
    const double measured = measure(diameter);
    if (measured == 0) return round == 0 ? 0 : diameter;
    const double assumed = std::exchange(diameter, clamped(measured, smallestDiameter, largestDiameter));
    if (std::abs(std::log(diameter / assumed)) < 0.1) break;
  }
  return diameter;
}

/// The grain of large nuclei passes for small ones, and clumps or uneven light pass for large ones. The real outlines
/// are the steeper.
double measureBright(Worker& worker, const Frame& input) {
  const auto measure = [&](double assumed) { return measureBlobs(worker, input, assumed); };
  const double small = settledDiameter(measure);
  const double wider = measure(clamped(3 * small, 4 * usualDiameter, largestDiameter));
  if (wider < 1.6 * small || wider < usualDiameter) return small;
  const double large = settledDiameter(measure, lesser(wider, largestDiameter));
  if (small == 0 || large < 1.6 * small) return small;
  const Frame slopes = worker.run(op::Slope{wideBlur(worker, input, large / 40)});
  const double gain = steepnessOfBlobs(worker, input, slopes, large) / steepnessOfBlobs(worker, input, slopes, small);
  return gain > 1.15 ? large : small;
}

/// The size between that of large blobs and that of many small ones which lie apart from them, or else `large`.
double servingSmallBlobsToo(Worker& worker, const Frame& input, double large) {
  const double widest = large / kindsApart;
  if (widest < narrowestKind) return large;
  const Trial trial(worker, input, large, 4 * blobDiameter);
  const op::Cells blobs = worker.run(op::IndexCells{asLabels(worker, blobsIn(worker, trial))});
  std::vector<double> small;
  std::size_t others = 0;
  for (const op::ShapeSums& blob : shapesOf(worker, blobs)) {
    const double width = trial.factor * diameterOfDisk(static_cast<double>(blob.area));
    if (width < narrowestKind || blob.onBorder != 0) continue;
    if (width > widest) ++others;
    // Crumbs and fibres are seldom as round as nuclei.
    if (width <= widest && Ellipse(blob).eccentricity() < 0.87) small.push_back(width);
  }
  return small.size() < greater<std::size_t>(others, 5) ? large : std::sqrt(large * median(small));
}

double measureTexture(Worker& worker, const Frame& input) {
  constexpr double diametersPerWidth = 10;
  const double diameter = diametersPerWidth * textureWidthOf(worker, input);
  // Finer texture needs no change, and the estimate is too rough for a small one.
  return diameter < 1.5 * usualDiameter ? usualDiameter : diameter;
}

/// Basins of noise and of blurred clumps grow with the assumed size. Those of real cells stand still over a range of
/// it.
double measureSheet(Worker& worker, const Frame& input) {
  const double rung = std::numbers::sqrt2;
  std::vector<double> measured;
  double steadiest = HUGE_VAL;
  double found = 0;
  for (int step = 0; step < 10; ++step) {
    const double assumed = 7 * std::pow(rung, step);
    const auto [factor, diameter, frame] = Trial(worker, input, assumed, 14);
    const Frame even =
        applyStage(worker, "even_out", gaussianBlur(worker, frame, 0.08 * diameter), {{"sigma", diameter}});
    measured.push_back(factor * typicalDiameter(worker, applyStage(worker, "watershed", even, {{"smooth", 0.0}})));
    if (step == 0) continue;
    const double growth = std::abs(std::log(measured[step] / measured[step - 1]));
    constexpr double mergedCellsAllowance = 0.87;
    const double size = mergedCellsAllowance * std::sqrt(measured[step] * measured[step - 1]);
    const double ratio = size * std::sqrt(rung) / assumed;
    if (ratio > 0.7 && ratio < 2 && growth < steadiest) std::tie(steadiest, found) = std::pair(growth, size);
  }
  return found;
}

/// 0 if the frame shows no cells.
double diameterIn(Worker& worker, const Frame& input, const std::string& look) {
  if (look == "sheet") return measureSheet(worker, input);
  if (look == "texture") return measureTexture(worker, input);
  if (look == "phase") return settledDiameter([&](double assumed) { return measurePhase(worker, input, assumed); });
  return servingSmallBlobsToo(worker, input, measureBright(worker, input));
}

SizeEstimate estimateIn(Worker& worker, const Frame& input, const std::string& look) {
  const double diameter = diameterIn(worker, input, look);
  if (diameter == 0) return {};
  // The other looks are those of cells that fill much of the frame.
  const double cover =
      look == "bright" ? histogramOf(worker, blobsIn(worker, Trial(worker, input, diameter, blobDiameter))).mean() / 255
                       : 1;
  return {diameter, cover, cover * static_cast<double>(input.size().pixels()) / areaOfDisk(diameter)};
}

Findings measureCells(const AnalysisRun& run) {
  std::vector<int> frames = run.sampleFrames;
  // Pictures before and after a treatment are often taken with other settings.
  if (run.frameCount == 2 && run.arguments.is("look", "texture")) frames = {0, 1};
  std::vector<SizeEstimate> estimates;
  estimates.reserve(frames.size());
  for (const int frame : frames)
    estimates.push_back(estimateIn(run.worker, run.input(frame), run.arguments.text("look")));
  const auto [diameter, cover, count] = medianEstimateOf(estimatesOfCells(estimates));
  Findings findings;
  findings.values = {{"diameter", diameter == 0 ? usualDiameter : std::round(10 * diameter) / 10},
                     {coverFinding, cover},
                     {countFinding, count}};
  if (diameter == 0)
    findings.notices.push_back(
        fmt::format("No cells were found to measure, so their diameter is taken as {} px.", usualDiameter));
  return findings;
}

}  // namespace

std::vector<StageType> cellSizeStages() {
  return {
      {.name = "cell_size",
       .title = "Cell size",
       .family = "Cells",
       .help = "Measures the cells, or takes their diameter from you. Later sizes given in cells follow it.",
       .definition =
           "The frame passes unchanged. After it, a length of `0.2 cell` is 0.2 diameters, and an area of `0.2 cell` "
           "is 0.2 of a disk of that diameter. `auto` comes from a rough segmentation of three fixed frames. Where "
           "many small nuclei lie between large ones, it is between their sizes. With "
           "`texture` it is 40, or for coarser texture ten times the width of its lines.",
       .accepts = {Kind::Grey},
       .parameters = {Parameter::number("diameter", "auto", smallestDiameter, largestDiameter, Unit::Pixels,
                                        "Width of a disk with a typical cell's area.")
                          .called("cell diameter"),
                      Parameter::choice("look", {"bright", "sheet", "phase", "texture"},
                                        "Bright objects, a sheet with visible borders, phase contrast, or any texture.")
                          .called("cells look like")},
       .run = [](const StageRun& run) { return run.input(); },
       .scratch = {.bytesPerPixel = 64},
       .analyses = {settling("Measuring the cells", "diameter", {"look"}, measureCells)},
       .role = Role::SetsCellSize}};
}

}  // namespace cellreel::stages
