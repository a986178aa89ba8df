#pragma once

#include "core/methods/signals/trace.hpp"

// The phases that FUCCI's two markers show. One is there in G1 and fades in early S, and the other from then to
// mitosis.
namespace cellreel {

/// Tables hold these numbers.
enum class CyclePhase { G1 = 1, EarlyS = 2, SG2M = 3 };

struct CyclePhases {
  /// The number of each cell's phase in each frame.
  Traces phases;
  /// How badly the markers fit the phases in their order. It is higher if they are taken for each other.
  double misfit = 0;
};

/// A marker is on above `level` times its usual brightness. Both have the same cells and frames.
CyclePhases phasesOf(const Traces& ofG1, const Traces& ofSG2M, double level);

}  // namespace cellreel
