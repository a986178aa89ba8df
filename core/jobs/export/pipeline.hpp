#pragma once

#include <functional>

#include "core/engine/lane.hpp"
#include "core/formats/frame_range.hpp"

namespace cellreel {

/// Each runs on a thread of its own, and is given the frames in order.
struct PipelineSteps {
  /// Sees the frames of the plan's own source that are read ahead, which may be none or not the last.
  std::function<void(int frame, const Frame& pixels)> inspect;
  /// On the caller's thread.
  std::function<std::vector<Frame>(int frame)> compute;
  std::function<void(int frame, const std::vector<Frame>& results)> write;
};

/// One pass over a range, in which a thread for each source that `targets` need reads ahead. The first error ends all
/// threads, and is thrown.
void runPipeline(Lane& lane, const Plan& plan, const std::vector<int>& targets, FrameRange range,
                 const PipelineSteps& steps);

/// The host memory that such a pass holds in its queues, if `compute` returns the targets' frames.
std::size_t queueBytesOf(const Plan& plan, const std::vector<int>& targets);

}  // namespace cellreel
