#include "core/base/disk.hpp"
#include "core/base/parallel.hpp"
#include "core/base/statistics.hpp"
#include "core/compute/blur.hpp"
#include "core/compute/ops/spot_ops.hpp"
#include "core/methods/measuring/cell_shape.hpp"
#include "core/methods/measuring/shapes.hpp"
#include "core/methods/noise_model.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr double usualSpotSigma = 1.5;

op::SpotThreshold spotThresholdOf(const Arguments& given, double sigma, Size size) {
  if (!given.is("threshold", "auto")) return {static_cast<float>(std::pow(given.number("threshold"), 2))};
  // What white noise of standard deviation 1 adds to a spot's height.
  const double scatter = 2 / (std::sqrt(2 * std::numbers::pi) * sigma);
  // Smoothing through the slices leaves this share of its variance.
  double centre = 1;
  double squares = 0;
  for (const double weight : gaussianWeights(size.isVolume() ? sigma / size.zStep : 0)) {
    centre -= 2 * weight;
    squares += 2 * weight * weight;
  }
  const double factor = std::pow(given.number("strictness") * scatter, 2) * (centre * centre + squares);
  // A confocal picture may hold less than a photon for each pixel. Most are then dark, and show less noise than there
  // is.
  constexpr double leastPhotons = 0.375;
  const double variance = greater(std::pow(given.number("noise"), 2), leastPhotons * std::pow(given.number("gain"), 2));
  return {static_cast<float>(factor * variance), static_cast<float>(factor * given.number("gain")),
          static_cast<float>(given.number("contrast")), static_cast<float>(given.number("background"))};
}

/// Labels of one pixel each.
Frame findPeaks(Worker& worker, const Frame& input, const Frame& parents, const Arguments& given, double sigma) {
  const Frame peaks = worker.run(op::FindSpots{gaussianBlur(worker, input, sigma), static_cast<float>(sigma),
                                               spotThresholdOf(given, sigma, input.size()), parents});
  return worker.run(op::LabelComponents{peaks});
}

Frame markSpots(const StageRun& run) {
  constexpr double radiiPerSigma = 1.5;
  const double sigma = run.arguments.number("sigma");
  const Frame parents = run.at("parents");
  return run(op::PaintDisks{findPeaks(run.worker, run.input(), parents, run.arguments, sigma),
                            static_cast<float>(radiiPerSigma * sigma)});
}

std::vector<Point> middlesOf(Worker& worker, const op::Cells& spots) {
  const auto shapes = worker.fetchTable<op::ShapeSums>(worker.run(op::SumShapes{spots}));
  worker.finish();
  std::vector<Point> middles;
  middles.reserve(spots.count);
  for (const op::ShapeSums& sums : shapes.values())
    if (sums.area > 0) middles.push_back(centreIn(spots.labels.size(), sums));
  return middles;
}

std::vector<op::LocatedSpot> locate(Worker& worker, const Frame& input, double sigma,
                                    const std::vector<Point>& middles) {
  if (middles.empty()) return {};
  const Frame smooth = gaussianBlur(worker, input, sigma);
  std::vector<op::Pixel> starts(middles.size());
  std::ranges::transform(middles, starts.begin(),
                         [&](Point middle) { return pixelNear({middle.x, middle.y, middle.z / input.size().zStep}); });
  return worker.readTable<op::LocatedSpot>(worker.run(op::LocateSpots{smooth, static_cast<float>(sigma), starts}));
}

std::vector<Point> placesNear(Worker& worker, const Arguments& given, const Frame& input,
                              const std::vector<Point>& middles) {
  std::vector<Point> places;
  places.reserve(middles.size());
  for (const op::LocatedSpot& spot : locate(worker, input, given.number("sigma"), middles))
    places.push_back({spot.x, spot.y, 1.0 * spot.slice * input.size().zStep});
  return places;
}

Findings measureCamera(const AnalysisRun& run) {
  std::map<std::string, std::vector<double>> samples;
  for (const int frame : run.sampleFrames) {
    const NoiseModel model = noiseModelOf(run.worker, run.input(frame));
    samples["background"].push_back(model.background);
    samples["noise"].push_back(model.noise);
    samples["gain"].push_back(model.gain);
  }
  Findings findings;
  for (const auto& [name, values] : samples) findings.values[name] = median(values);
  return findings;
}

/// The median radius of the parents in one frame, or infinity.
double parentRadius(const AnalysisRun& run) {
  const Frame parents = run.named("parents", run.sampleFrames.front());
  std::vector<double> areas;
  if (parents)
    for (const op::ShapeSums& sums :
         shapesOf(run.worker, run.worker.run(op::IndexCells{asLabels(run.worker, parents)})))
      if (sums.area > 0) areas.push_back(static_cast<double>(sums.area));
  return areas.empty() ? HUGE_VAL : diameterIn(parents.size(), median(areas)) / 2;
}

/// A spot is highest when it is smoothed by its own sigma.
Findings measureSpotSize(const AnalysisRun& run) {
  constexpr std::array sigmas{1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 3.75, 4.75};
  std::array<double, sigmas.size()> heights{};
  for (const int frame : run.sampleFrames) {
    const Frame input = run.input(frame);
    const Frame peaks = findPeaks(run.worker, input, run.named("parents", frame), run.arguments, usualSpotSigma);
    const std::vector<Point> spots = middlesOf(run.worker, run.worker.run(op::IndexCells{peaks}));
    for (std::size_t index = 0; index < sigmas.size(); ++index)
      for (const op::LocatedSpot& spot : locate(run.worker, input, sigmas.at(index), spots))
        heights.at(index) += spot.height;
  }
  // Of nearly equal sigmas, the smaller tells close spots apart.
  constexpr double worthwhileGain = 1.03;
  std::size_t best = 0;
  while (best + 1 < sigmas.size() && heights.at(best + 1) > worthwhileGain * heights.at(best)) ++best;
  // What still grows at the largest sigma, or fills its parent, is no spot but the cell around it.
  const bool found = heights.front() > 0 && best + 1 < sigmas.size() && sigmas.at(best) < 0.4 * parentRadius(run);
  return Findings::of("sigma", found ? sigmas.at(best) : usualSpotSigma);
}

std::vector<Point> centresOf(const AssayRun& run, const std::vector<Point>& middles) {
  return placesNear(run.worker, run.arguments, run.frames.at(inputPort), middles);
}

/// The label under each spot's middle pixel.
std::vector<float> labelsUnder(Worker& worker, const Frame& labels, const std::vector<Point>& centres) {
  if (centres.empty()) return {};
  // A centre lies at most half a pixel from its peak, and on a tie the peak is the earlier pixel.
  const auto nearest = [](double place) { return static_cast<int>(std::ceil(place - 0.5)); };
  std::vector<op::Pixel> pixels(centres.size());
  std::ranges::transform(centres, pixels.begin(), [&](Point at) {
    return op::Pixel{nearest(at.x), nearest(at.y), nearest(at.z / labels.size().zStep)};
  });
  return worker.readTable<float>(worker.run(op::ReadPixels{labels, pixels}));
}

void placeSpots(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const Table& cells = columns.cells();
  const std::size_t x = cells.indexOf("x_px");
  const std::size_t y = cells.indexOf("y_px");
  const std::size_t z = cells.indexOf(run.lengths.ofVolumes() ? "z_px" : "x_px");
  constexpr int spotsWorthAThread = 1000;
  std::vector<Point> middles(cells.rowCount());
  parallelInStretches(static_cast<int>(middles.size()), spotsWorthAThread, [&](int first, int end) {
    for (int row = first; row < end; ++row)
      middles[row] = {cells.at(row, x), cells.at(row, y), run.lengths.ofVolumes() ? cells.at(row, z) : 0};
  });
  const std::vector<Point> centres = centresOf(run, middles);
  std::vector<ColumnFill> fills{placesOf(run.lengths, [&](int rank) { return centres[rank - 1]; })};
  std::vector<float> parents;
  if (run.frames.contains("parents")) {
    const Frame around = asLabels(run.worker, keptWithin(run.worker, run.frames.at("parents"), run.scene.included));
    parents = labelsUnder(run.worker, around, centres);
    fills.push_back({{"parent"}, [&](int rank) { return std::array<double, 1>{parents[rank - 1]}; }});
  }
  columns.fillSeveral(fills);
}

void countSpots(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const op::Cells spots = run.worker.run(op::IndexCells{run.frames.at(resultPort)});
  const std::vector<float> parents =
      labelsUnder(run.worker, run.scene.cells.labels, centresOf(run, middlesOf(run.worker, spots)));
  std::vector<u32> hits(run.scene.cells.runs.highest + 1);
  for (const float parent : parents) ++hits[static_cast<std::size_t>(parent)];
  const std::vector<double> labels = columns.ofCells("label");
  columns.fill(run.id + "_count", [&](int rank) { return hits[static_cast<std::size_t>(labels[rank - 1])]; });
  columns.frame["mean_" + run.id + "_count"] = columns.meanOf(run.id + "_count");
}

ColumnLists spotColumns(const AssaySetting& /*setting*/) {
  return {.cells = {{"parent", "parent", {}, ColumnKind::Identifier}}};
}

ColumnLists parentColumns(const AssaySetting& setting) {
  return {.cells = {Column(setting.id + "_count", setting.id + " in a cell").ofWholeCells().asUsual()},
          .frame = {Column("mean_" + setting.id + "_count", setting.id + " per cell").asUsual()}};
}

Parameter forAutoThreshold(const char* name, Value fallback, double least, double most, Unit unit, const char* help) {
  return Parameter::number(name, std::move(fallback), least, most, unit, help).onlyWhen("threshold", {"auto"});
}

bool needsCamera(const Arguments& given) {
  return given.is("threshold", "auto") &&
         (given.is("noise", "auto") || given.is("gain", "auto") || given.is("background", "auto"));
}

}  // namespace

std::vector<StageType> spotStages() {
  return {
      {.name = "spots",
       .title = "Spots",
       .family = "Assays",
       .help = "Finds foci and other small bright spots, and counts them in each cell.",
       .definition =
           "A spot is a peak of the Laplacian of the Gaussian. Its height comes from the curvature in its flattest "
           "direction, so rims and fibres have none, and it must stand above most of a circle of radius 2.5 sigma. "
           "With `auto`, its height must exceed `strictness` standard deviations of the noise at the spot's own "
           "brightness, and `contrast` times the light under it. The noise's variance is `noise`² + `gain` × (level - "
           "`background`). Each spot is a disk of radius 1.5 sigma. Its table has its place to a fraction of a pixel "
           "and its `parent`, and the parents' table gains `ID_count`. In a volume it is a ball, and the highest "
           "within 2.5 sigma along z.",
       .accepts = {Kind::Grey},
       .output = PixelType::U32,
       .parameters =
           {Parameter::number("sigma", "auto", 0.7, 20, Unit::Pixels, "A spot's width at half height, over 2.35.")
                .called("spot size (sigma)"),
            Parameter::number("threshold", "auto", 0, 1e18, Unit::Grey, "The least height above the surroundings."),
            Parameter::stage("parents", "none", {Kind::Labels, Kind::Mask}, "Look only within these cells.")
                .called("within the cells of"),
            forAutoThreshold("strictness", 5.0, 1, 100, Unit::None, "Higher values keep only clearer spots."),
            forAutoThreshold("contrast", 0.15, 0, 10, Unit::None, "Higher values ignore more of a cell's texture.")
                .called("least contrast")
                .rarely(),
            forAutoThreshold("noise", "auto", 0, 1e18, Unit::Grey, "Standard deviation of the background.")
                .called("camera noise")
                .rarely(),
            forAutoThreshold("gain", "auto", 0, 1e18, Unit::None, "The variance that each grey level adds.")
                .called("camera gain")
                .rarely(),
            forAutoThreshold("background", "auto", -anyGrey, anyGrey, Unit::Grey, "The level of the dark.")
                .called("camera background")
                .rarely()},
       .run = markSpots,
       .scratch = {.bytesPerPixel = 20},
       .analyses = {{"Measuring noise", Reading::FewFrames, {}, needsCamera, measureCamera},
                    settling("Measuring the spots", "sigma",
                             {"threshold", "strictness", "contrast", "noise", "gain", "background"}, measureSpotSize)},
       .assays =
           {{.reads = {inputPort, "parents"}, .columns = spotColumns, .measure = placeSpots},
            {.tablesOf = "parents", .reads = {inputPort, resultPort}, .columns = parentColumns, .measure = countSpots}},
       .geometry = {.locate = placesNear},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
