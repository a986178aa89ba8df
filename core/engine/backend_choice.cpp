#include "core/engine/backend_choice.hpp"

#include <cmath>
#include <fstream>

#include "core/base/files.hpp"
#include "core/base/json.hpp"
#include "core/base/system/machine.hpp"

namespace cellreel {
namespace {

Path storePath() {
  return stateFolder() / "crossovers.json";
}

/// A missing or damaged store only costs a measurement.
Json readStore() {
  const Json store = Json::parse(std::ifstream(storePath()), nullptr, false);
  return store.is_object() ? store : Json::object();
}

std::string machineAndStages(const std::string& cpuName, const std::string& gpuName, const Recipe& recipe) {
  std::string key = cpuName + " | " + gpuName + " |";
  for (const Stage& stage : recipe.stages)
    if (stage.enabled) key += " " + stage.type->name;
  return key;
}

}  // namespace

void rememberCrossover(const std::string& cpuName, const std::string& gpuName, const Recipe& recipe, double side) {
  Json store = readStore();
  store[machineAndStages(cpuName, gpuName, recipe)] = side;
  std::error_code ignored;
  std::filesystem::create_directories(stateFolder(), ignored);
  writeTextFile(storePath(), jsonText(store));
}

bool runOrFallBack(Engines& engines, BackendChoice choice, const Recipe& recipe, Size size,
                   const std::function<void(Engine&)>& work) {
  try {
    work(chooseEngine(engines, choice, recipe, size));
    return false;
  } catch (const GpuMemoryError&) {
    if (choice != BackendChoice::Auto) throw;
  }
  work(engines.cpu());
  return true;
}

Engine& chooseEngine(Engines& engines, BackendChoice choice, const Recipe& recipe, Size size) {
  if (choice == BackendChoice::Gpu) return engines.requireGpu();
  Engine* gpu = choice == BackendChoice::Auto ? engines.gpu() : nullptr;
  if (gpu == nullptr) return engines.cpu();
  const Json side =
      readStore()[machineAndStages(engines.cpu().backend().hardwareName(), gpu->backend().hardwareName(), recipe)];
  return side.is_number() && std::sqrt(static_cast<double>(size.pixels())) < side.get<double>() ? engines.cpu() : *gpu;
}

}  // namespace cellreel
