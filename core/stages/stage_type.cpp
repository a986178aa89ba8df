#include "core/stages/stage_type.hpp"

#include <algorithm>

#include "core/stages/families.hpp"

namespace cellreel {

const Parameter* StageType::parameter(std::string_view parameterName) const {
  const auto found = std::ranges::find(parameters, parameterName, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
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
