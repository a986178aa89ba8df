#pragma once

#include <vector>

// Filters over time that shift nothing. Each is given by its weights, which are symmetric and sum to 1, so that any
// frame can be filtered from the frames around it alone. Each halves a wave of `period` frames.
namespace cellreel {

/// A sinc under a Hamming window, one period to each side.
std::vector<double> windowedSinc(int period);
/// A Butterworth filter of second order, forward and backward, as far as its response has a weight that counts.
std::vector<double> butterworthBothWays(int period);
/// The approximation of the stationary wavelet transform with Daubechies's four coefficients. Its period is the nearest
/// power of two.
std::vector<double> waveletApproximation(int period);

/// The same filter at one frame of a movie, with the weights beyond the ends folded back in. The movie goes on there as
/// its mirror image through the end's value, so that a trend goes on too.
std::vector<double> foldedAtTheEnds(const std::vector<double>& weights, int frame, int frameCount);

}  // namespace cellreel
