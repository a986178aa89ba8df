#include "core/stages/find_cells.hpp"

#include "core/base/statistics.hpp"
#include "core/methods/learning/diameter.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr double narrowestCell = 4;
constexpr double widestCell = 1000;

Findings openModel(const AnalysisRun& run) {
  const std::string name = run.arguments.text("model");
  const Model model = loadModel(pathFor(name, run.source.info()).string());
  Findings findings;
  findings.model = model.identity();
  findings.keep(model, model.weights.bytes());
  return findings;
}

Findings measureSpan(const AnalysisRun& run) {
  const auto spanIn = [&](int frame) { return GreyLevels(run.worker, run.input(frame)).span; };
  return Findings::of("span", medianOverSamples(run, spanIn));
}

Findings measureDiameter(const AnalysisRun& run) {
  const auto model = run.known.get<Model>();
  std::vector<CellPicture> pictures;
  for (const int frame : run.sampleFrames())
    pictures.push_back(pictureOf(run.input(frame), run.named("second", frame), run.known));
  const auto found = estimateDiameter(run.worker, run.worker.uploadOnce(model->weights), pictures, model->diameter);
  run.worker.finish();  // the pictures may belong to another lane
  const auto [diameter, cover, count] = found.value_or(SizeEstimate{model->likelyDiameter()});

  Findings findings;
  findings.values = {{"diameter", clamped(std::round(diameter), narrowestCell, widestCell)},
                     {coverFinding, cover},
                     {countFinding, count}};
  if (!found)
    findings.notices.push_back(
        fmt::format("No cells were found to measure, so their diameter is taken as {:.0f} px. If there are some, set "
                    "it or teach a few.",
                    diameter));
  return findings;
}

Frame labelCells(const StageRun& run) {
  const Frame second = run.at("second");
  return findCells(run.worker, run.worker.uploadOnce(run.findings.get<Model>()->weights),
                   pictureOf(run.input(), second, run.findings),
                   {run.arguments.number("diameter"), run.arguments.number("sensitivity")})
      .labels;
}

Parameter secondParameter() {
  Parameter second = Parameter::channel("second", "A nuclear channel, which helps to tell whole cells apart.");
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
       .definition =
           "The frame is scaled so that its cells are about 32 px wide. A small U-Net gives each pixel a vector toward "
           "its cell's middle, and the pixels that lead to one place are one cell. `auto` tries the network at five "
           "scales on three fixed frames. Later sizes in cells follow the diameter. See [the model](model.md).",
       .accepts = {Kind::Grey},
       .output = PixelType::U32,
       .parameters = {Parameter::model(builtInModelNames(), "A built-in model, or one that was taught."),
                      Parameter::number("diameter", "auto", narrowestCell, widestCell, Unit::Pixels,
                                        "Width of a disk with a typical cell's area."),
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
                    settling("Measuring the cells", "diameter", {"model"}, measureDiameter)},
       .role = Role::SetsCellSize}};
}

}  // namespace cellreel::stages
