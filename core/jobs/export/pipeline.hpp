#pragma once

#include <functional>

#include "core/engine/lane.hpp"
#include "core/formats/frame_range.hpp"

namespace cellreel {

/// One pass over a range: a thread for each source that `targets` need reads ahead, `compute` runs on the caller's
/// thread, and another thread hands what it returns to `write`. The first error ends them all, and is thrown.
void runPipeline(Lane& lane, const Plan& plan, const std::vector<int>& targets, FrameRange range,
                 const std::function<std::vector<Frame>(int frame)>& compute,
                 const std::function<void(int frame, const std::vector<Frame>& results)>& write);

/// The host memory that such a pass holds in its queues, if `compute` returns the targets' frames.
std::size_t queueBytesOf(const Plan& plan, const std::vector<int>& targets);

}  // namespace cellreel
