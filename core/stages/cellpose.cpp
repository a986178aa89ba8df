#include "core/methods/outside/cellpose.hpp"

#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/run_ops.hpp"
#include "core/methods/outside/cellpose_settings.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

constexpr std::string_view cellposeNamePrefix = "cellpose:";

/// Its file does not travel with a recipe, since it may have over a gigabyte.
Parameter cellposeModelParameter() {
  return Parameter::file("model", "default", "A model file of Cellpose, or a model that Cellpose lists.")
      .orWords({"default", std::string(cellposeNamePrefix) + "NAME"});
}

Findings startCellpose(const AnalysisRun& run) {
  std::string name = run.arguments.text("model");
  const bool inFile = cellposeModelParameter().namesOne(ParameterType::File, run.arguments);
  if (name.starts_with(cellposeNamePrefix)) name.erase(0, cellposeNamePrefix.size());
  const CellposeModel model = inFile ? CellposeModel::inFile(pathFor(name, run.source.info()), run.worker.stopToken())
                                     : CellposeModel::named(name, run.worker.stopToken());
  Findings findings;
  findings.model = model.identity();
  findings.keep(model, sizeof model);
  return findings;
}

Frame labelWithCellpose(const StageRun& run) {
  std::vector<Frame> planes;
  for (const Frame& plane : {run.input(), run.at("second")})
    if (plane) planes.push_back(run.worker.download(run(op::Convert{plane, PixelType::F32})));
  const Frame labels = run.worker.allocateForUpload(run.input().size(), PixelType::U32);
  run.findings.get<CellposeModel>()->segment(planes, run.arguments.numberOr("diameter", 0), labels,
                                             run.worker.stopToken());
  if (std::ranges::max(labels.values<u32>()) > op::highestLabel)
    throw IoError(fmt::format("Cellpose gave frame {} values that are no labels.", run.frame));
  return run.worker.upload(labels);
}

}  // namespace

std::vector<StageType> cellposeStages() {
  Parameter second =
      Parameter::channel("second", "A nuclear channel, if the model was trained with one.").called("nuclear channel");
  second.fallback = "none";
  static const OutsideProgram program{.title = "Cellpose",
                                      .modelParameter = "model",
                                      .installation = cellposePython,
                                      .choose = chooseCellpose,
                                      .digestOf = digestOfCellposeModel,
                                      .trust = trustCellposeModel};
  return {{.name = "cellpose",
           .title = "Cellpose",
           .family = "Cells",
           .help = "Finds cells with your own installation of Cellpose 3 or 4, and your own models.",
           .definition = "Each frame goes to Cellpose, which keeps its default normalisation and thresholds. `trained` "
                         "leaves the scale to the model. A model file is loaded only once you have trusted it. See "
                         "[Cellpose](cellpose.md).",
           .accepts = {Kind::Grey},
           .output = PixelType::U32,
           .parameters = {cellposeModelParameter(),
                          Parameter::number("diameter", "trained", 4, 1000, Unit::Pixels,
                                            "Width of a typical cell, as in Cellpose.")
                              .called("cell diameter"),
                          second.orWords({"none"})},
           .run = labelWithCellpose,
           .scratch = {.bytesPerPixel = 16},
           .analyses = {{"Starting Cellpose", Reading::FewFrames, {"model"}, always, startCellpose}},
           .program = &program}};
}

}  // namespace cellreel::stages
