#pragma once

#include "core/base/table.hpp"
#include "core/formats/roi/shape.hpp"
#include "core/jobs/probe/raw_frames.hpp"

namespace cellreel {

using MeanInFrame = std::function<double(const RawFrame&)>;

/// An area holds the pixels whose centres lie in it, a line its profile, and a point its pixel.
MeanInFrame meanOfShape(const Shape& shape, const RawFrames& frames);
/// The column `frame`, and each shape's mean under its name.
Table tracesOf(RawFrames& frames, const std::vector<Shape>& shapes, int channel);

/// Takes one trace, by its index from 0, away from the others, and drops it.
Table withoutBackground(const Table& traces, std::size_t background);
/// ΔF/F: each trace's change from its mean over the baseline, over that mean. Blank unless the mean is above 0.
Table relativeChange(Table traces, FrameRange baseline);

}  // namespace cellreel
