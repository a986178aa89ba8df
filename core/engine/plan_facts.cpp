#include "core/engine/plan_facts.hpp"

namespace cellreel {

Recipe settled(Recipe recipe, const Plan& plan) {
  for (int index = 0; index < plan.stageCount(); ++index)
    recipe.stages[index].arguments = plan.stages()[index]->arguments;
  return recipe;
}

Recipe frozen(const Recipe& recipe, const Plan& plan) {
  Recipe fixed = settled(recipe, plan);
  for (int index = 0; Stage & stage : fixed.stages) {
    const Findings& findings = plan.stages()[index++]->findings;
    if (stage.enabled && stage.type->reuse.freeze) stage.type->reuse.freeze(stage.arguments, findings);
  }
  return fixed;
}

std::map<std::string, double> derivedValues(const Recipe& given, const Recipe& used) {
  std::map<std::string, double> derived;
  for (std::size_t index = 0; index < given.stages.size(); ++index)
    for (const auto& [name, value] : used.stages[index].arguments.values)
      if (std::holds_alternative<double>(value) && value != given.stages[index].arguments.values.at(name))
        derived[given.stages[index].id + "." + name] = std::get<double>(value);
  return derived;
}

int trackerOf(const Plan& plan, int stage) {
  for (int tracker = plan.stageCount() - 1; stage != sourceStage && tracker >= 0; --tracker)
    if (const BoundStage& candidate = *plan.stages()[tracker];
        candidate.has(Role::Tracks) && candidate.numbering == plan.stages()[stage]->numbering)
      return tracker;
  return -1;
}

std::shared_ptr<const Lineage> lineageOf(const BoundStage& stage) {
  const auto tracking = stage.findings.get<Tracking>();
  return tracking ? std::shared_ptr<const Lineage>(tracking, &tracking->lineage) : nullptr;
}

std::vector<int> sampleFramesOf(const Plan& plan) {
  const int count = plan.validArea().specimen->focusLostAt.value_or(plan.source().frameCount());
  if (count < 3) return {0};
  return {count / 6, count / 2, count * 5 / 6};
}

std::map<std::string, std::string> modelsOf(const Plan& plan) {
  std::map<std::string, std::string> models;
  for (const auto& stage : plan.stages())
    if (!stage->findings.model.empty()) models[stage->id] = stage->findings.model;
  return models;
}

std::vector<std::string> noticesOf(const Source& source, const Recipe& recipe) {
  return (recipe.branches() ? source.with({source.channel(), {}}) : source).notices();
}

std::vector<std::string> noticesOf(const Plan& plan) {
  std::vector<std::string> notices;
  for (const auto& stage : plan.stages())
    for (const std::string& notice : stage->findings.notices) notices.push_back(stage->id + ": " + notice);
  return notices;
}

}  // namespace cellreel
