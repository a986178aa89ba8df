#pragma once

#include "core/formats/frame_sink.hpp"

namespace cellreel {

/// Labels are written with 16 bits, which every viewer shows, unless one turns out not to fit.
class LabelsNeed32Bits : public std::exception {};

/// Narrows the frame's pixels to `type` where that is smaller.
void writeFrame(FrameSink& sink, const Frame& frame, SampleType type);
/// What is written for a frame that was never acquired.
Frame blankLike(const Frame& frame);

}  // namespace cellreel
