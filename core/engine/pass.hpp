#pragma once

#include "core/engine/lane.hpp"

namespace cellreel {

struct Pass {
  /// For the user.
  std::string task;
  const Plan& plan;
  /// All nodes that the work on any frame evaluates.
  std::vector<int> targets;
  /// In rising order.
  std::vector<int> frames;
  /// What the deliveries count as.
  Activity delivering = Activity::Writing;
};

/// Goes through a movie with reading, computing and delivering side by side. `work` runs on several threads, each with
/// a lane like `lane`; what it returns is called on the caller's thread, in the order of the frames. The error of the
/// earliest frame is thrown. With no memory to spare, all runs in turn on `lane` itself.
Pace runPass(Lane& lane, const Pass& pass, const std::function<Delivery(Lane&, int frame)>& work);

}  // namespace cellreel
