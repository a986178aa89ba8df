#pragma once

#include "core/stages/stage_type.hpp"

// Steps that no recipe lists. They follow a stage where the user's markup changes its result.
namespace cellreel::stages {

/// Clears a mask or labels outside `Findings::mask`.
const StageType& exclusion();
/// Applies `Findings::edits` to labels.
const StageType& correction();

/// A host copy of the labels with this frame's edits applied. Those that find no cell go to `unapplied`.
Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, int frame,
                std::vector<Edit>& unapplied);

}  // namespace cellreel::stages
