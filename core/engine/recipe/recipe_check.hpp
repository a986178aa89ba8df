#pragma once

#include "core/engine/recipe/graph.hpp"

namespace cellreel {

struct RecipeProblem {
  int stage = 0;
  std::string message;
};

/// The first stage that cannot run or cannot be measured, and why.
std::optional<RecipeProblem> findProblem(const Recipe& recipe);
/// Throws an InputError that names the first problem.
void requireSound(const Recipe& recipe);

/// The earlier stages, and the source, whose kind suits `inputPort` or a parameter of this stage.
std::vector<int> stagesThatFit(const Recipe& recipe, int stage, const std::string& port);
/// For a new stage that cannot do without a second input: connects each port that does not fit to the latest stage
/// that does.
void connectToFit(Recipe& recipe, int stage);

}  // namespace cellreel
