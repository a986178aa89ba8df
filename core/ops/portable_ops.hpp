#pragma once

#include "core/ops/level_ops.hpp"
#include "core/ops/pixel_ops.hpp"

namespace cellreel {

/// Compiles every portable operation for one backend.
template <class BackendWorker>
void addPortableOps(KernelTable& table) {
  table.addPortable<BackendWorker>(op::PixelOps{});
  table.addPortable<BackendWorker>(op::LevelOps{});
}

}  // namespace cellreel
