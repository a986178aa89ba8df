#pragma once

#include "core/formats/source.hpp"
#include "core/methods/signals/floor.hpp"

// How one channel is lit. All frames lie in host memory, and have the movie's size.
namespace cellreel {

/// A few frames from all over a movie or, if it has several positions, from those. These are the same for each.
std::vector<Frame> framesAcross(const Source& source);
/// The mean of a reference movie's frames, as floats.
Frame meanFrameOf(const Source& reference);
/// The level at which the frames' noise would vanish; nothing if they do not tell.
std::optional<double> cameraOffsetOf(Worker& worker, const std::vector<Frame>& frames);
/// The background that the frames share, as floats; nothing if they show none.
Frame sharedBackgroundOf(Worker& worker, const std::vector<Frame>& frames);
/// The factors that make `flat` - `dark` even and keep its mean; nothing if that is not clearly above 0.
Frame gainsThatEven(const Frame& flat, const Frame& dark);

}  // namespace cellreel
