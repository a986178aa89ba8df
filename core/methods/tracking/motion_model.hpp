#pragma once

#include "core/methods/tracking/detections.hpp"

namespace cellreel {

/// How large a movie's cells are and how they move, in pixels and frames.
struct MotionModel {
  double diameter = 1;
  /// The median step.
  double step = 1;
  /// The share of a step that the next one repeats.
  double persistence = 0;
  /// The median distance from where that predicts a cell.
  double surprise = 1;

  double reach() const { return greater(1.5 * diameter, 5 * step); }
};

/// From the cells that are each other's nearest, in frames spread over the movie.
MotionModel learnMotion(const MovieDetections& movie, Size frame);

}  // namespace cellreel
