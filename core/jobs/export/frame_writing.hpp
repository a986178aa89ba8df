#pragma once

#include "core/compute/worker.hpp"
#include "core/formats/frame_sink.hpp"

namespace cellreel {

/// Labels are written with 16 bits, which every viewer shows, unless one turns out not to fit.
class LabelsNeed32Bits : public std::exception {};

/// A result in host memory. Labels are narrowed to `type` before they travel.
Frame fetchToWrite(Worker& worker, const Frame& result, SampleType type);
/// Narrows grey pixels to bytes if `type` is that.
void writeFrame(FrameSink& sink, const Frame& frame, SampleType type);
/// What is written for a frame that was never acquired.
Frame blankLike(const Frame& frame);

}  // namespace cellreel
