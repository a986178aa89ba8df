#pragma once

#include "core/engine/recipe/recipe.hpp"

// What follows from the way in which a recipe's stages read each other. Stages are given by index. These functions also
// take a recipe that has a problem.
namespace cellreel {

/// The index that stands for the movie itself.
constexpr int sourceStage = -1;

struct Wiring {
  int input = sourceStage;
  /// By parameter.
  std::map<std::string, int> named{};
};

/// The earlier stage that has this id.
std::optional<int> earlierStage(const Recipe& recipe, int stage, const std::string& id);
std::string idOf(const Recipe& recipe, int stage);
/// An input that is no earlier stage counts as the stage before, and such a parameter is left out.
Wiring wiringOf(const Recipe& recipe, int stage);

Kind kindOf(const Recipe& recipe, int stage);

/// Equal for stages whose labels with one number are parts of one cell. Nothing unless the stage gives labels.
std::optional<int> numberingOf(const Recipe& recipe, int stage);

/// It gives a mask or labels, or has an assay that needs neither.
bool canBeMeasured(const Recipe& recipe, int stage);
/// Those of `measure` that are not switched off into grey, or else the last.
std::vector<int> measuredStages(const Recipe& recipe);
/// Those of `intensities` that give grey frames.
std::vector<int> intensityStages(const Recipe& recipe);
bool givesTables(const Recipe& recipe);
/// It is measured, or a later stage reads it.
bool isUsed(const Recipe& recipe, int stage);

/// The last stage that tracks, or -1.
int lastTracker(const Recipe& recipe);
/// The last stage that tracks the cells of this one, or -1.
int trackerOf(const Recipe& recipe, int stage);
/// The assays that follow the cells of this stage through the movie, one of each kind.
std::vector<const Assay*> trackAssaysOf(const Recipe& recipe, int stage);
/// The first measured stage whose cells are tracked, or -1.
int trackedStage(const Recipe& recipe);
/// The stage whose labels the corrections of cells apply to, or -1. It is the first measured one, unless they would not
/// reach the tracks from there; then it is the one that is tracked.
int correctedStage(const Recipe& recipe);

/// See `Display::stimuli`. Those that do not fit the movie are left out.
std::vector<double> stimuliOf(const Recipe& recipe, const MovieInfo& movie);

/// Whether the stage that tracks may draw a cell that was not found: not among imported labels or spots, after a gate,
/// or where other parts of the cells are measured.
bool mayFillIn(const Recipe& recipe, int tracker);

}  // namespace cellreel
