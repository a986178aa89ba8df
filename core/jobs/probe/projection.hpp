#pragma once

#include <array>

#include "core/jobs/probe/raw_frames.hpp"

// Projections over time, as floats in host memory. They pass over the pixels that were not recorded.
namespace cellreel {

/// The standard deviation divides by one less than the number of frames, as ImageJ's does.
enum class Projection { Maximum, Mean, Minimum, StandardDeviation };

Frame projectOverTime(RawFrames& frames, int channel, FrameRange range, Projection projection);

/// Red, green and blue, each from 0 to 1.
using Rgb = std::array<float, 3>;

/// Tints each frame by its time, with `black` at 0 and `white` at 1, and keeps the most of red, green and blue. What
/// stays in one place comes out white.
std::vector<Frame> colourByTime(RawFrames& frames, int channel, FrameRange range, double black, double white,
                                const std::function<Rgb(int frame)>& colourAt);

}  // namespace cellreel
