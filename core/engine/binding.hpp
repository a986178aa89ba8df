#pragma once

#include "core/base/progress.hpp"
#include "core/engine/lane.hpp"

namespace cellreel {

enum class Passes {
  /// Run the whole-movie passes that are missing.
  Finish,
  /// Use those that have ended, and mark the plan provisional if some have not.
  UseFinished
};

/// Settles every "auto", share of a cell and whole-movie value. Throws an InputError if the recipe makes no sense.
Plan bindRecipe(Lane& lane, const Source& source, const Recipe& recipe, Passes passes = Passes::Finish,
                const Progress& progress = {});

/// A plan with the right nodes and nothing settled, which serves only to weigh the memory that it needs.
Plan sketchRecipe(const Engine& engine, const Source& source, const Recipe& recipe);

}  // namespace cellreel
