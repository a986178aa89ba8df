#include "core/stages/find_cells.hpp"

#include "core/base/statistics.hpp"
#include "core/compute/slices.hpp"
#include "core/methods/learning/diameter.hpp"
#include "core/methods/learning/size_trial.hpp"
#include "core/methods/learning/trust.hpp"
#include "core/methods/learning/volume_finder.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr double narrowestCell = 4;
constexpr double widestCell = 1000;
constexpr const char* changingDiameter = "diameter_px";

Findings openModel(const AnalysisRun& run) {
  const std::string name = run.arguments.text("model");
  const Model model = loadModel(pathFor(name, run.source.info()).string(), run.source.isVolume());
  Findings findings;
  findings.model = model.identity();
  findings.keep(model, model.weights.bytes());
  return findings;
}

Findings measureSpan(const AnalysisRun& run) {
  const auto spanIn = [&](int frame) { return GreyLevels(run.worker, run.input(frame)).span; };
  return Findings::of("span", medianOverSamples(run, spanIn));
}

CellPicture pictureAt(const AnalysisRun& run, int frame) {
  return pictureOf(run.input(frame), run.named("second", frame), run.known);
}

CellPicture flatPictureOf(Worker& worker, const CellPicture& picture, int slice) {
  return {sliceOf(worker, picture.cells, slice), sliceOf(worker, picture.nuclei, slice), picture.leastSpan};
}

/// A slice cuts most cells off their middles, so a volume's are measured again, whole.
PictureSize sizeIn(Worker& worker, const Model& model, const CellPicture& picture) {
  const Frame weights = worker.uploadOnce(model.weights);
  const int slice = tellingSliceOf(worker, picture.cells);
  const CellPicture flat = flatPictureOf(worker, picture, slice);
  PictureSize size = chooseSize(worker, weights, flat, model.diameter);
  if (!picture.cells.isVolume() || size.diameter == 0) return size;
  Point middle = busiestPlace(worker, flat.cells, 6 * size.diameter);
  middle.z = 1.0 * slice * picture.cells.size().zStep;
  const double width =
      widthOfCellsAround(worker, weights, picture, middle, {.diameter = size.diameter, .seesDepth = model.seesDepth});
  if (width > 0) size.diameter = width;
  return size;
}

double diameterAt(const Arguments& given, const Findings& findings, int frame) {
  const auto changing = findings.series.find(changingDiameter);
  if (changing == findings.series.end()) return given.number("diameter");
  // A followed recording has grown since.
  return changing->second[lesser<std::size_t>(frame, changing->second.size() - 1)];
}

double withinLimits(double diameter) {
  return clamped(std::round(diameter), narrowestCell, widestCell);
}

Findings measureDiameter(const AnalysisRun& run) {
  const auto model = run.known.get<Model>();
  std::map<int, double> byFrame;
  const auto sizeAt = [&](int frame) {
    const PictureSize size = sizeIn(run.worker, *model, pictureAt(run, frame));
    run.worker.finish();  // the picture may belong to another lane
    if (size.diameter > 0) byFrame[frame] = size.diameter;
    return size;
  };
  std::vector<PictureSize> sizes(run.sampleFrames.size());
  std::ranges::transform(run.sampleFrames, sizes.begin(), sizeAt);
  const auto found = commonSize(sizes, model->diameter);
  const PictureSize size = found.value_or(PictureSize{{model->likelyDiameter()}});
  // Cells that change in size are followed to the movie's ends.
  if (byFrame.size() > 1 && std::abs(std::log(byFrame.begin()->second / byFrame.rbegin()->second)) > std::log(1.35))
    for (const int frame : {0, run.frameCount - 1}) sizeAt(frame);

  Findings findings;
  findings.values = {{"diameter", withinLimits(size.diameter)}, {coverFinding, size.cover}, {countFinding, size.count}};
  if (auto changing = changingDiameters(byFrame, run.frameCount); !changing.empty())
    findings.series[changingDiameter] = std::move(changing);
  if (size.rival > 0) {
    findings.values[rivalFinding] = withinLimits(size.rival);
    findings.notices.push_back(
        fmt::format("Objects of two sizes look like cells. Those of {} px were taken. If you mean the others, set the "
                    "diameter to {}.",
                    withinLimits(size.diameter), withinLimits(size.rival)));
  }
  if (!found)
    findings.notices.push_back(
        fmt::format("No cells were found to measure, so their diameter is taken as {:.0f} px. If there are some, set "
                    "it or teach a few.",
                    size.diameter));
  return findings;
}

Findings checkOutlines(const AnalysisRun& run) {
  const std::vector<int> frames = run.sampleFrames;
  Trust trust;
  for (const int frame : frames) {
    const double diameter = diameterAt(run.arguments, run.known, frame);
    const CellPicture picture = pictureAt(run, frame);
    trust.add(run.worker, run.worker.uploadOnce(run.known.get<Model>()->weights),
              flatPictureOf(run.worker, picture, tellingSliceOf(run.worker, picture.cells)), diameter, frames.size());
    run.worker.finish();
  }
  Findings findings;
  const bool vanished =
      !trust.sawCells() && run.known.values.contains(countFinding) && run.known.values.at(countFinding) > 0;
  if (trust.isPoor() || vanished)
    findings.notices.emplace_back(
        "The network is unsure of these cells, so many outlines may be wrong. Look at them, and teach it about ten.");
  return findings;
}

Frame labelCells(const StageRun& run) {
  const Frame second = run.at("second");
  const auto model = run.findings.get<Model>();
  return findCells(run.worker, run.worker.uploadOnce(model->weights), pictureOf(run.input(), second, run.findings),
                   {.diameter = diameterAt(run.arguments, run.findings, run.frame),
                    .sensitivity = run.arguments.number("sensitivity"),
                    .seesDepth = model->seesDepth})
      .labels;
}

Parameter secondParameter() {
  Parameter second = Parameter::channel("second", "A nuclear channel, which helps to tell whole cells apart.")
                         .called("nuclear channel");
  second.fallback = "none";
  return second.orWords({"none"});
}

}  // namespace

CellPicture pictureOf(const Frame& input, const Frame& second, const Findings& findings) {
  // A frame may fade to this share of the movie's contrast before its cells count as fainter.
  constexpr double faintest = 0.2;
  return {input, second, faintest * findings.values.at("span")};
}

std::vector<StageType> findingStages() {
  return {
      {.name = std::string(findCellsType),
       .title = "Find cells",
       .family = "Cells",
       .help =
           "Finds nuclei or whole cells with a neural network, in fluorescence, phase contrast, DIC or bright field.",
       .definition = "The frame is scaled so that its cells are about 32 px wide. A small U-Net gives each pixel a "
                     "vector toward its cell's middle, and the pixels that lead to one place are one cell. `auto` "
                     "tries the network at a ladder of sizes on a few fixed frames. Later sizes in cells follow the "
                     "diameter. In a volume the network runs along all three axes, and its vectors are joined. See "
                     "[the model](model.md).",
       .accepts = {Kind::Grey},
       .output = PixelType::U32,
       .parameters = {Parameter::model(builtInModelNames(), "A built-in model, or one that was taught."),
                      Parameter::number("diameter", "auto", narrowestCell, widestCell, Unit::Pixels,
                                        "Width of a disk with a typical cell's area.")
                          .called("cell diameter"),
                      Parameter::number("sensitivity", 0.5, 0, 1, Unit::None,
                                        "Higher values keep more doubtful cells, and draw them wider."),
                      secondParameter()},
       .run = labelCells,
       .scratch = {.bytesPerPixel = 10,
                   .furtherBytes =
                       [](const Arguments& given, Size size) {
                         return networkBytesFor(size, given.numberOr("diameter", workingDiameter));
                       }},
       .analyses = {{"Opening the model", Reading::FewFrames, {"model"}, always, openModel},
                    {"Measuring the contrast", Reading::FewFrames, {}, always, measureSpan},
                    settling("Measuring the cells", "diameter", {"model"}, measureDiameter),
                    {"Checking the outlines", Reading::FewFrames, {"model", "diameter"}, always, checkOutlines}},
       .role = Role::SetsCellSize,
       .reuse = {.anywhereInTheFrame = true},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
