#pragma once

#include "core/stages/stage_type.hpp"

// Steps that no recipe lists. They follow a stage where the user's markup changes its result.
namespace cellreel::stages {

struct CellEdits {
  /// In the order made.
  std::map<int, std::vector<Edit>> byFrame;
  /// Other measured stages share these cells' numbers, so a new cell must not take one that was given up.
  bool sharesNumbers = false;
};

/// Clears a mask or labels outside the user's regions.
const StageType& exclusion();
/// Applies the `CellEdits` among its findings to labels.
const StageType& correction();

/// A host copy of the labels with the edits applied. Those that find no cell go to `unapplied`.
Frame corrected(Worker& worker, const Frame& labels, const std::vector<Edit>& edits, std::vector<Edit>& unapplied,
                bool sharesNumbers = false);

}  // namespace cellreel::stages
