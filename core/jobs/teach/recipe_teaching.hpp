#pragma once

#include "core/jobs/session/project.hpp"
#include "core/jobs/teach/taught_models.hpp"
#include "core/methods/learning/teacher.hpp"

// Teaching a recipe's network from the corrections of its cells.
namespace cellreel {

/// What teaching calls its work when it reports progress.
constexpr const char* teachingTask = "Teaching";

/// The stage that finds the cells which corrections apply to, or -1.
int teachableStage(const Recipe& recipe);

struct Corrections {
  /// The one that the recipe uses.
  Model model;
  /// One for each corrected frame, with its cells carried to the uncorrected frames beside it.
  std::vector<Example> examples;
  /// The same corrections in a form that holds for any model: a split or a merge would spoil a cell that has become
  /// right, so each changed cell is given by its outline.
  std::vector<Edit> restated;
};

/// Throws an InputError unless the recipe has a stage to teach.
Corrections correctionsOf(Lane& lane, const Source& source, const Recipe& recipe, const Progress& progress = {});

/// The same for each of the project's other positions that has corrections of cells.
std::map<int, Corrections> correctionsOfOtherPositions(Lane& lane, const Project& project,
                                                       const Progress& progress = {});

/// The correction that adds the cell under a click or a stroke. A loop is taken as it is. In a volume, the stroke lies
/// in the section `across` an axis.
Edit outlineAt(Lane& lane, const Source& source, const Recipe& recipe, int frame, const std::vector<Point>& stroke,
               Axis across = Axis::Z);

}  // namespace cellreel
