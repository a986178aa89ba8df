#pragma once

#include "core/formats/movie.hpp"

namespace cellreel {

/// A movie of one channel, in which each patch of one colour has a number. Colours repeat, so they cannot be numbers
/// themselves; only greys are. The background is black, or else the commonest colour.
std::shared_ptr<const Movie> numberedByColour(std::shared_ptr<const Movie> colours);

}  // namespace cellreel
