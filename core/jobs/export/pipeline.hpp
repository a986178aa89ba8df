#pragma once

#include <functional>

#include "core/engine/lane.hpp"
#include "core/formats/frame_range.hpp"

namespace cellreel {

/// The frames that the queues of one pass hold at most, both read and computed.
constexpr std::size_t framesInFlight = 3;

/// One pass over a range: a thread reads the plan's source ahead, `compute` runs on the caller's thread, and another
/// thread hands what it returns to `write`. The first error ends all three, and is thrown.
void runPipeline(Lane& lane, const Plan& plan, FrameRange range, const std::function<Frame(int frame)>& compute,
                 const std::function<void(int frame, const Frame& result)>& write);

}  // namespace cellreel
