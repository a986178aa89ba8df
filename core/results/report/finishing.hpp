#pragma once

#include "core/results/report/report.hpp"

namespace cellreel {

/// The names of the lettered figure, and of the picture from the movie.
constexpr const char* letteredName = "figure";
constexpr const char* pictureName = "picture";

/// A copy with the user's titles and limits. What lies beyond a limit is left out, and the caption says so.
Figure edited(Figure figure, const FigureEdit& edit);
/// Puts the recipe's answer first, and gives the figures the user's edits. Call it once, when all are there.
void finishFigures(const Study& study, Report& report);

}  // namespace cellreel
