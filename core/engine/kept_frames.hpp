#pragma once

#include "core/engine/plan.hpp"

namespace cellreel {

/// What a pass over a movie leaves in the cache for the next one, so that no frame is decoded or segmented twice:
/// frames of sources as they are, and labels as runs. It keeps frames from the first on while there is room, since
/// keeping the latest would leave none by the time that the next pass comes to them.
void keepForNextPass(Cache& cache, Worker& worker, const Plan& plan, int frame, const std::map<int, Frame>& byNode);

/// Nothing unless it is kept. `holder` must live until the worker has finished.
Frame findKept(Cache& cache, Worker& worker, const Node& node, int frame, std::shared_ptr<const void>& holder);

void forgetKept(Cache& cache, const Plan& plan);

}  // namespace cellreel
