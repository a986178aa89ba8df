#include "core/jobs/bench/workloads.hpp"

#include "core/base/text.hpp"

namespace cellreel {
namespace {

/// `name` is a stage type and any "PARAM=VALUE", between spaces.
Workload workloadOf(const std::string& name) {
  const std::vector<std::string> words = split(name, " ");
  Recipe recipe;
  const auto add = [&](std::string_view type) { recipe.stages.push_back(recipe.makeStage(type)); };
  const Kind input = findStageType(words.front())->accepts.front();
  if (input != Kind::Grey) {
    add("gaussian");
    add("threshold");
  }
  if (input == Kind::Labels) add("label");
  add(words.front());
  for (std::size_t index = 1; index < words.size(); ++index) recipe.apply(recipe.stages.back().id + "." + words[index]);
  return {name, recipe};
}

}  // namespace

std::vector<Workload> stageWorkloads() {
  std::vector<Workload> workloads;
  for (const StageType& type : stageTypes()) workloads.push_back(workloadOf(type.name));
  for (const char* name : {"median_xyt radius=1 frames=1 repeat=1", "local_equalize radius=127",
                           "median radius=1 repeat=20", "median radius=7 repeat=1", "gaussian sigma=4",
                           "erode shape=disk radius=7", "reconstruct h=300", "register metric=nmi model=rigid"})
    workloads.push_back(workloadOf(name));
  return workloads;
}

}  // namespace cellreel
