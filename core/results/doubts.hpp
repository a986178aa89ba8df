#pragma once

#include "core/methods/measuring/scene.hpp"
#include "core/results/movie_measures.hpp"

namespace cellreel {

/// Sets the doubtful events of the tracks, and then the cells whose size or shape is unlike the others'. The worst come
/// first, and there are at most 10,000.
void findDoubts(MovieMeasures& measures, const Lengths& lengths);

/// The user has accepted it or mended it, or has made it so on purpose.
bool isSettled(const Doubt& doubt, const MovieMeasures& measures, const Markup& markup);

}  // namespace cellreel
