#include "core/stages/stage_type.hpp"

#include <algorithm>

#include "core/compute/slices.hpp"
#include "core/stages/families.hpp"

namespace cellreel {

const Parameter* StageType::parameter(std::string_view parameterName) const {
  const auto found = std::ranges::find(parameters, parameterName, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

StageRun StageRun::onSlice(int z) const {
  StageRun flat = *this;
  for (Frame& each : flat.window) each = sliceOf(worker, each, z);
  for (auto& [port, each] : flat.named) each = sliceOf(worker, each, z);
  flat.included = sliceOf(worker, included, z);
  return flat;
}

OnVolumes StageType::onVolumes(const Arguments& arguments) const {
  if (volumes.runs == OnVolumes::Either)
    return arguments.is(acrossParameter, "slices") ? OnVolumes::BySlice : OnVolumes::Whole;
  const bool filters = output != PixelType::U32 && assays.empty();
  return volumes.runs.value_or(filters ? OnVolumes::BySlice : OnVolumes::Never);
}

Frame StageType::runOn(const StageRun& whole) const {
  if (!whole.input().isVolume() || onVolumes(whole.arguments) == OnVolumes::Whole) return run(whole);
  Size like = whole.input().size();
  if (geometry.reframe) like = Framing{like}.then(geometry.reframe(whole.arguments, like.slice())).size;
  return fromSlices(whole.worker, like, [&](int z) { return run(whole.onSlice(z)); });
}

Arguments StageType::defaults() const {
  Arguments arguments;
  for (const Parameter& each : parameters) arguments.values[each.name] = each.fallback;
  return arguments;
}

const std::vector<StageType>& stageTypes() {
  static const std::vector<StageType> types = [] {
    using namespace stages;
    std::vector<StageType> all;
    for (const auto family :
         {sourceStages,   unmixingStages,    combiningStages,  framingStages,     registrationStages, timeStages,
          holdingStages,  shadingStages,     fadingStages,     backgroundStages,  baselineStages,     smoothingStages,
          contrastStages, featureStages,     morphologyStages, thresholdStages,   maskStages,         findingStages,
          cellposeStages, cellSizeStages,    watershedStages,  propagationStages, cellStages,         trackingStages,
          gatingStages,   classifyingStages, woundStages,      ringStages,        spotStages,         flowStages,
          ratioStages,    formulaStages,     traceStages,      phaseStages,       rodStages,          growthStages,
          diffusionStages})
      std::ranges::move(family(), std::back_inserter(all));
    for (StageType& type : all)
      if (type.volumes.runs == OnVolumes::Either)
        type.parameters.push_back(Parameter::choice(acrossParameter, {"volume", "slices"},
                                                    "For volumes: work in 3-D, or on each slice alone.")
                                      .called("work on"));
    return all;
  }();
  return types;
}

const StageType* findStageType(std::string_view name) {
  const auto found = std::ranges::find(stageTypes(), name, &StageType::name);
  return found == stageTypes().end() ? nullptr : &*found;
}

std::string nameOf(Kind kind) {
  if (kind == Kind::Grey) return "grey frames";
  return kind == Kind::Mask ? "a mask" : "labels";
}

}  // namespace cellreel
