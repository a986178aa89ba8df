#include "core/jobs/bench/workloads.hpp"

#include "core/base/text.hpp"
#include "core/engine/recipe/recipe_check.hpp"

namespace cellreel {
namespace {

/// `name` is a stage type and any "PARAM=VALUE", between spaces.
Workload workloadOf(const std::string& name) {
  const std::vector<std::string> words = split(name, " ");
  Recipe recipe;
  const auto add = [&](std::string_view type) { recipe.stages.push_back(recipe.makeStage(type)); };
  const StageType& type = *findStageType(words.front());
  Kind needed = type.accepts.empty() ? Kind::Grey : type.accepts.front();
  for (const Parameter& parameter : type.parameters)
    if (parameter.namesOne(ParameterType::Stage, type.defaults()) && !parameter.kinds.empty())
      needed = greater(needed, parameter.kinds.front());
  if (needed != Kind::Grey) {
    add("gaussian");
    add("threshold");
  }
  if (needed == Kind::Labels) add("label");
  if (std::ranges::any_of(type.assays, [](const Assay& assay) { return assay.ofTracks != nullptr; })) add("track");
  add(type.name);
  connectToFit(recipe, static_cast<int>(recipe.stages.size()) - 1);
  for (std::size_t index = 1; index < words.size(); ++index) recipe.apply(recipe.stages.back().id + "." + words[index]);
  return {name, recipe};
}

}  // namespace

std::vector<Workload> stageWorkloads(const Path& labels, const Path& pixelClasses) {
  std::vector<Workload> workloads;
  for (const StageType& type : stageTypes()) {
    if (type.program != nullptr) continue;
    Stage& timed = workloads.emplace_back(workloadOf(type.name)).recipe.stages.back();
    for (const Parameter& parameter : type.parameters)
      if (parameter.namesOne(ParameterType::File, timed.arguments)) timed.set(parameter.name, labels.string());
    if (type.display.learnsFrom == Examples::Strokes) timed.set("model", pixelClasses.string());
  }
  for (const char* name :
       {"median_xyt radius=1 frames=1 repeat=1", "local_equalize radius=127", "median radius=1 repeat=20",
        "median radius=7 repeat=1", "gaussian sigma=4", "erode shape=disk radius=7", "reconstruct h=300",
        "register metric=nmi model=rigid", "register model=elastic", "subtract_baseline method=fir",
        "subtract_baseline method=iir", "subtract_baseline method=wavelet"})
    workloads.push_back(workloadOf(name));
  return workloads;
}

}  // namespace cellreel
