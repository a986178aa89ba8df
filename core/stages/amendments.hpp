#pragma once

#include "core/compute/ops/mending_ops.hpp"
#include "core/stages/stage_type.hpp"

// Steps that no recipe lists. They follow a source that has flaws, or a stage whose result the user's markup changes.
namespace cellreel::stages {

struct CellEdits {
  /// In the order made.
  std::map<int, std::vector<Edit>> byFrame;
  /// Other measured stages share these cells' numbers, so a new cell must not take one that was given up.
  bool sharesNumbers = false;
};

/// The findings of `mending`.
struct Flaws {
  op::SpeckRule specks;
  /// As in `op::Mend`, but in host memory.
  Frame nearestShown{};
};

/// Gives the stages a source without its specks and without an edge where the specimen ends, so that none of them
/// needs to know of either.
const StageType& mending();
/// Clears a mask or labels outside the user's regions.
const StageType& exclusion();
/// Applies the `CellEdits` among its findings to labels.
const StageType& correction();
/// The same for held labels, whose corrections are all listed under the first frame.
const StageType& correctionOfHeldCells();

}  // namespace cellreel::stages
