#pragma once

#include "core/formats/roi/shape.hpp"
#include "core/jobs/probe/raw_frames.hpp"
#include "core/methods/unmixing/spectra.hpp"

namespace cellreel {

/// One dye for each area among the shapes, from its means in one frame. An area named "background" gives that instead;
/// without one it is the darkest pixels'. Throws an InputError if they give no dyes that can be told apart.
Spectra spectraOfRegions(RawFrames& frames, const std::vector<Shape>& shapes, int frame);

}  // namespace cellreel
