#pragma once

#include "core/engine/recipe/recipe.hpp"

namespace cellreel {

/// The type of the stage that measures cells, from which "0.2 cell" takes its size.
constexpr std::string_view cellSizeType = "cell_size";

struct ChainProblem {
  int stage = 0;
  std::string message;
};

/// The first stage that cannot run, and why.
std::optional<ChainProblem> findProblem(const Recipe& recipe);

/// What the first `stageCount` stages give.
Kind kindAfter(const Recipe& recipe, int stageCount);

/// Whether the parameter's value is the id of a stage or the source.
bool namesAStage(const Parameter& parameter, const Arguments& arguments);

/// What the whole chain gives.
Kind resultKindOf(const Recipe& recipe);

/// The stage whose labels the corrections of cells apply to, or -1: the last before any tracking.
int correctedStage(const Recipe& recipe);

/// Throws an InputError that names the first problem.
void requireSound(const Recipe& recipe);

}  // namespace cellreel
