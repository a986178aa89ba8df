#pragma once

#include "core/formats/label_look.hpp"
#include "core/stages/stage_type.hpp"

namespace cellreel::stages {

std::vector<StageType> sourceStages();
std::vector<StageType> unmixingStages();
std::vector<StageType> combiningStages();
std::vector<StageType> framingStages();
std::vector<StageType> registrationStages();
std::vector<StageType> timeStages();
std::vector<StageType> holdingStages();
std::vector<StageType> shadingStages();
std::vector<StageType> fadingStages();
std::vector<StageType> backgroundStages();
std::vector<StageType> baselineStages();
std::vector<StageType> smoothingStages();
std::vector<StageType> contrastStages();
std::vector<StageType> featureStages();
std::vector<StageType> morphologyStages();
std::vector<StageType> thresholdStages();
std::vector<StageType> maskStages();
std::vector<StageType> findingStages();
std::vector<StageType> cellposeStages();
std::vector<StageType> cellSizeStages();
std::vector<StageType> watershedStages();
std::vector<StageType> propagationStages();
std::vector<StageType> cellStages();
std::vector<StageType> trackingStages();
std::vector<StageType> gatingStages();
std::vector<StageType> classifyingStages();
std::vector<StageType> woundStages();
std::vector<StageType> ringStages();
std::vector<StageType> spotStages();
std::vector<StageType> flowStages();
std::vector<StageType> ratioStages();
std::vector<StageType> formulaStages();
std::vector<StageType> traceStages();
std::vector<StageType> phaseStages();
std::vector<StageType> rodStages();
std::vector<StageType> growthStages();
std::vector<StageType> diffusionStages();

constexpr double largestSigma = 250;
constexpr double largestArea = 1e9;

inline Parameter repeatParameter(int fallback, int most) {
  return Parameter::integer("repeat", fallback, 1, most, Unit::None, "How many times the filter is applied.");
}

inline Parameter sigmaParameter(std::string name, double fallback, std::string help) {
  return Parameter::number(std::move(name), fallback, 0, largestSigma, Unit::Pixels, std::move(help));
}

/// For `VolumeForm::reach`.
inline double onePixel(const Arguments& /*arguments*/) {
  return 0;
}

inline bool always(const Arguments& /*arguments*/) {
  return true;
}

/// The stage's input. A mask goes on for `reach` beyond the user's regions as it does beyond the frame, or a filter
/// would take their edge for background.
Frame inputBeyondRegions(const StageRun& run, int reach);

/// Throws unless the values are whole numbers that fit a label.
Frame takeAsLabels(const StageRun& run);

/// The cells of a frame from a file that looks so.
Frame cellsOfFile(const StageRun& run, const LabelLook& look);

/// Runs a stage that needs no findings on one frame, with its defaults but for `values`.
Frame applyStage(Worker& worker, std::string_view type, const Frame& input,
                 const std::map<std::string, Value>& values = {});

/// A step that the engine adds by itself, and that therefore needs no descriptor beyond these.
StageType unlistedStep(const char* name, std::function<Frame(const StageRun&)> run,
                       std::function<Key(const Findings&, int)> keyAt = {});

/// The `Correction::step` that does this to a channel.
StageType correctingStep(const char* name, std::function<Frame(const StageRun&)> run);

/// The median of `measure` over the sample frames.
double medianOverSamples(const AnalysisRun& run, const std::function<double(int frame)>& measure);

/// An analysis of a few frames that is needed only while `parameter` is "auto".
Analysis settling(std::string task, const std::string& parameter, std::vector<std::string> dependsOn,
                  std::function<Findings(const AnalysisRun&)> run);

/// The analysis that settles a parameter's "auto" as the median of `measure` over the sample frames.
Analysis measuring(std::string task, const std::string& parameter, std::vector<std::string> dependsOn,
                   const std::function<double(const AnalysisRun&, const Frame&)>& measure);

}  // namespace cellreel::stages
