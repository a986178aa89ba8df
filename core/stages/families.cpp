#include "core/stages/families.hpp"

#include <cstring>

#include "core/base/statistics.hpp"
#include "core/compute/histogram.hpp"
#include "core/compute/ops/logic_ops.hpp"

namespace cellreel::stages {

Frame applyStage(Worker& worker, std::string_view type, const Frame& input,
                 const std::map<std::string, Value>& values) {
  const StageType& stage = *findStageType(type);
  Arguments arguments = stage.defaults();
  for (const auto& [name, value] : values) arguments.values.at(name) = value;
  return stage.runOn({.worker = worker, .arguments = arguments, .findings = {}, .window = {input}});
}

Frame inputBeyondRegions(const StageRun& run, int reach) {
  if (!run.included || run.input().kind() != Kind::Mask) return run.input();
  // A square's corners lie farther out than its sides.
  return run(op::RepeatBeyond{run.input(), run.included, 3 * reach / 2 + 1});
}

Frame takeAsLabels(const StageRun& run) {
  Frame labels = run(op::Convert{run.input(), PixelType::U32});
  if (run.input().type() != PixelType::F32) return labels;
  const ValueRange changes = rangeOf(run.worker, run(op::Combine{run.input(), labels}));
  if (changes.low() != 0 || changes.high() != 0 || rangeOf(run.worker, labels).high() > op::highestLabel)
    throw InputError(fmt::format(
        "Frame {} holds values that are no labels, which must be whole numbers from 0 to 16,777,215.", run.frame));
  return labels;
}

Frame cellsOfFile(const StageRun& run, const LabelLook& look) {
  if (look.is == LabelLook::Is::Mask) return run(op::LabelComponents{run(op::Convert{run.input(), PixelType::U8})});
  if (look.is != LabelLook::Is::Shared) return takeAsLabels(run);
  const Frame patches = Patches(run.worker.download(run.input()), look.background).labels;
  const Frame staged = run.worker.allocateForUpload(patches.size(), PixelType::U32);
  std::memcpy(staged.data(), patches.data(), patches.bytes());
  return run.worker.upload(staged);
}

StageType unlistedStep(const char* name, std::function<Frame(const StageRun&)> run,
                       std::function<Key(const Findings&, int)> keyAt) {
  StageType type;
  type.name = name;
  type.run = std::move(run);
  type.reuse.keyAt = std::move(keyAt);
  type.volumes.runs = OnVolumes::Whole;
  return type;
}

StageType correctingStep(const char* name, std::function<Frame(const StageRun&)> run) {
  StageType type = unlistedStep(name, std::move(run));
  type.output = PixelType::F32;
  type.volumes.runs = OnVolumes::BySlice;
  return type;
}

double medianOverSamples(const AnalysisRun& run, const std::function<double(int frame)>& measure) {
  std::vector<double> values(run.sampleFrames.size());
  std::ranges::transform(run.sampleFrames, values.begin(), measure);
  return median(values);
}

Analysis settling(std::string task, const std::string& parameter, std::vector<std::string> dependsOn,
                  std::function<Findings(const AnalysisRun&)> run) {
  const auto isAuto = [parameter](const Arguments& given) { return given.is(parameter, "auto"); };
  return {std::move(task), Reading::FewFrames, std::move(dependsOn), isAuto, std::move(run)};
}

Analysis measuring(std::string task, const std::string& parameter, std::vector<std::string> dependsOn,
                   const std::function<double(const AnalysisRun&, const Frame&)>& measure) {
  return settling(std::move(task), parameter, std::move(dependsOn), [parameter, measure](const AnalysisRun& run) {
    return Findings::of(parameter, medianOverSamples(run, [&](int frame) { return measure(run, run.input(frame)); }));
  });
}

}  // namespace cellreel::stages
