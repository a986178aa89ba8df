#pragma once

#include "core/formats/movie.hpp"

// What a movie with slices needs, to be opened and to be worked on in 3-D.

namespace cellreel {

/// In widths of a pixel.
constexpr double leastZStep = 0.05;
constexpr double greatestZStep = 500;

/// The slice that shows the most structure, among a dozen of the first frame. It is the same for all channels.
int tellingSliceOf(const Movie& movie);
/// Both throw an InputError that says what to do.
void requireWithinLimits(Size volume);
void requireZStep(const Calibration& calibration);

}  // namespace cellreel
