#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "core/engine/recipe/recipe_file.hpp"
#include "core/engine/recipe/stage_reference.hpp"

namespace cellreel::cli {

void listStages(bool json) {
  if (json) {
    fmt::print("{}\n", jsonText(stagesAsJson()));
    return;
  }
  for (const StageType& type : stageTypes()) {
    fmt::print("{}: {}\n", type.name, type.help);
    for (const Parameter& parameter : type.parameters)
      fmt::print("    {} = {}: {}\n", parameter.name, textOf(parameter.fallback), parameter.expectation());
  }
  fmt::print("\nBuilt-in recipes:\n");
  for (const Recipe& recipe : builtInRecipes()) fmt::print("{}: {}\n", recipe.name, recipe.help);
}

void printStagePage() {
  fmt::print(
      "# Stages\n\n`cellreel-cli stages --markdown` writes this page from the stage descriptors. [Recipes](recipes.md) "
      "has the rules that all stages share.\n");
  std::vector<std::string> families;
  for (const StageType& type : stageTypes())
    if (std::ranges::count(families, type.family) == 0) families.push_back(type.family);
  for (const std::string& family : families) {
    fmt::print("\n## {}\n", family);
    for (const StageType& type : stageTypes())
      if (type.family == family) fmt::print("\n{}", markdownOf(type));
  }
}

}  // namespace cellreel::cli
