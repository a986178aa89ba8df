#pragma once

#include "core/methods/measuring/scene.hpp"
#include "core/results/movie_measures.hpp"

namespace cellreel {

/// The doubtful events of the tracks, and then the cells whose size or shape is unlike the others'. The worst come
/// first, and there are at most 10,000.
std::vector<Doubt> doubtsOf(const MovieMeasures& measures, const Lengths& lengths);

}  // namespace cellreel
