#pragma once

#include "core/engine/engine.hpp"
#include "core/formats/frame_range.hpp"

namespace cellreel {

/// For the wait until a GPU has started: other threads begin to decode the range's frames, while those are slow to read
/// and memory is spare. The source that it returns gives each of them once without reading it again, and must not
/// outlive the engine.
Source withHeadStart(Engine& cpu, const Source& source, FrameRange range);

}  // namespace cellreel
