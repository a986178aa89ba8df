#include "core/stages/classifying.hpp"
#include "core/base/parallel.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/methods/classifying/pixel_classes.hpp"
#include "core/stages/families.hpp"

namespace cellreel::stages {
namespace {

void requireMeasuresOf(const Classifier& classifier, const MovieInfo& movie) {
  const std::vector<std::string> offered = cellFeatureNames(movie);
  for (const std::string& feature : classifier.features)
    if (std::ranges::count(offered, feature) == 0)
      throw InputError(fmt::format(
          "The model of classify_cells goes by the column '{}', which this movie lacks. It needs the channels that it "
          "was taught with, and a pixel size just if that movie had one.",
          feature));
}

/// It is remembered apart from the model, which changes with each stroke.
Exposure exposureIn(const AnalysisRun& run) {
  Key key = keyOf("exposure");
  for (const int frame : run.sampleFrames) key = keyOf(key, run.contentOf(frame));
  if (const auto known = run.tables.find<Exposure>(key)) return *known;
  const auto found = std::make_shared<const Exposure>(Exposure::of(run.worker, run.sampleFrames, run.input));
  run.tables.keep(key, found, sizeof(Exposure));
  return *found;
}

Analysis openingOfClassifier(std::string_view stage) {
  return {
      "Opening the model", Reading::FewFrames, {"model"}, always, [stage](const AnalysisRun& run) {
        Findings findings;
        if (run.arguments.is("model", "none")) {
          findings.notices.emplace_back("There is no model of classes yet. Teach one with the tool Mark a Class (Q).");
          return findings;
        }
        TaughtClasses taught{loadClassifier(pathFor(run.arguments.text("model"), run.source.info()), stage), {}};
        if (stage == cellClassifierType) {
          requireMeasuresOf(taught.classifier, run.source.info());
          taught.paths.emplace(taught.classifier);
        }
        if (const auto& exposure = taught.classifier.exposure)
          taught.scaling = GreyScaling::between(exposureIn(run), *exposure);
        if (taught.scaling.changesValues())
          findings.notices.push_back(fmt::format(
              "The model was taught at another gain or bit depth, so it sees these grey values times {:.3g}.",
              taught.scaling.gain));
        if (taught.classifier.classNames.size() < 2)
          findings.notices.emplace_back("The model knows only one class. Name another, and mark examples of it.");
        findings.model = "taught " + taught.classifier.checksum();
        findings.keep(taught, taught.classifier.values.size() * sizeof(float));
        return findings;
      }};
}

Parameter classifierParameter() {
  return Parameter::model({"none"}, "The model, which each marked example renews. Reset it to start over.");
}

Frame markPixelsOfClass(const StageRun& run) {
  const auto taught = run.findings.get<TaughtClasses>();
  if (!taught) {
    Frame empty = run.worker.allocate(run.input().size(), PixelType::U8);
    run.worker.clear(empty);
    return empty;
  }
  const auto wanted = taught->classifier.findClass(run.arguments.text("class"));
  if (!wanted)
    throw InputError(fmt::format("The model of classify_pixels has no class '{}'. From 1 on, its classes are: {}.",
                                 run.arguments.text("class"), joined(taught->classifier.classNames)));
  return maskOfClass(run.worker, taught->classifier, taught->scaling.apply(run.worker, run.input()), *wanted);
}

std::string columnOfClass(const std::string& name, const char* ending) {
  return fmt::format("{}_{}_{}", classColumn, columnWordOf(name), ending);
}

ColumnLists classColumns(const AssaySetting& setting) {
  ColumnLists lists{.cells = {{classColumn, "class", {}, ColumnKind::Identifier},
                              {certaintyColumn, "certainty of the class", {}, ColumnKind::Diagnostic}}};
  const auto taught = setting.findings.get<TaughtClasses>();
  if (!taught) return lists;
  for (const std::string& name : taught->classifier.classNames)
    lists.frame.push_back(Column(columnOfClass(name, "count"), "cells of class " + name).asUsual());
  for (const std::string& name : taught->classifier.classNames)
    lists.frame.push_back(Column(columnOfClass(name, "percent"), "share of class " + name, {"%"}).asUsual());
  return lists;
}

void classifyCells(const AssayRun& run, const std::vector<MeasuredChannel>& /*channels*/, Columns& columns) {
  const auto taught = run.findings.get<TaughtClasses>();
  if (!taught) return;
  std::vector<std::vector<double>> features;
  for (const std::string& name : taught->classifier.features) {
    // The frame lacks a channel.
    if (!columns.isFilled(name)) return;
    features.push_back(columns.ofCells(name));
  }
  const int count = run.scene.cells.count;
  std::vector<OptimumPaths::Verdict> verdicts(count);
  constexpr int cellsTogether = 256;
  parallelInStretches(count, cellsTogether, [&](int first, int end) {
    std::vector<float> values(features.size());
    for (int cell = first; cell < end; ++cell) {
      std::ranges::transform(features, values.begin(), [&](const auto& column) { return column[cell]; });
      verdicts[cell] = taught->paths->classify(values);
    }
  });
  columns.fill(classColumn, [&](int rank) { return verdicts[rank - 1].ofClass + 1; });
  columns.fill(certaintyColumn, [&](int rank) { return std::round(1000 * verdicts[rank - 1].certainty) / 1000; });
  for (int index = 0; const std::string& name : taught->classifier.classNames) {
    const auto members = static_cast<double>(std::ranges::count(verdicts, index++, &OptimumPaths::Verdict::ofClass));
    columns.frame[columnOfClass(name, "count")] = members;
    columns.frame[columnOfClass(name, "percent")] = 100 * members / count;
  }
}

}  // namespace

std::vector<StageType> classifyingStages() {
  return {
      {.name = std::string(pixelClassifierType),
       .title = "Classify pixels",
       .family = "Classes",
       .help = "Learns from a few strokes to mask what is no cell: a wound, colonies, debris or neurites.",
       .definition =
           "A random forest of 48 trees votes on each pixel, by its value, slope, curvatures and texture at six scales "
           "from 0.7 to 28 px. Select the stage, name a class above the view, and paint on it. See "
           "[classes](classes.md).",
       .accepts = {Kind::Grey},
       .output = PixelType::U8,
       .parameters = {classifierParameter(), {"class", ParameterType::Class, 1.0, "The class that the mask shows."}},
       .run = markPixelsOfClass,
       .scratch = {.bytesPerPixel = 60},
       .analyses = {openingOfClassifier(pixelClassifierType)},
       .display = {.learnsFrom = Examples::Strokes},
       .reuse = {.anywhereInTheFrame = true},
       .volumes = {OnVolumes::Never}},
      {.name = std::string(cellClassifierType),
       .title = "Classify cells",
       .family = "Classes",
       .help = "Learns from a few clicked cells to tell kinds apart, such as dividing or dead, and counts them.",
       .definition =
           "An optimum-path forest over each cell's size, shape and intensities gives the columns `class` and "
           "`class_certainty`. The labels pass unchanged. Select the stage, name a class above the view, and click "
           "cells of it. See [classes](classes.md).",
       .accepts = {Kind::Labels},
       .output = PixelType::U32,
       .parameters = {classifierParameter()},
       .analyses = {openingOfClassifier(cellClassifierType)},
       .assays = {{.columns = classColumns, .measure = classifyCells, .usesAllChannels = true}},
       .display = {.learnsFrom = Examples::Cells},
       .volumes = {OnVolumes::Whole}}};
}

}  // namespace cellreel::stages
