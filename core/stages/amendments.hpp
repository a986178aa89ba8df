#pragma once

#include "core/stages/stage_type.hpp"

// Steps that no recipe lists. They follow a stage where the user's markup changes its result.
namespace cellreel::stages {

/// The corrections of cells, by frame and in the order made.
using CellEdits = std::map<int, std::vector<Edit>>;

/// Clears a mask or labels outside the user's regions.
const StageType& exclusion();
/// Applies the `CellEdits` among its findings to labels.
const StageType& correction();

/// A host copy of the labels with the edits applied. Those that find no cell go to `unapplied`.
Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, std::vector<Edit>& unapplied);

}  // namespace cellreel::stages
