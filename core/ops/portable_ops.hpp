#pragma once

#include "core/ops/cell_ops.hpp"
#include "core/ops/clahe_op.hpp"
#include "core/ops/component_ops.hpp"
#include "core/ops/distance_ops.hpp"
#include "core/ops/edge_ops.hpp"
#include "core/ops/evidence_ops.hpp"
#include "core/ops/flood_ops.hpp"
#include "core/ops/level_ops.hpp"
#include "core/ops/measure_ops.hpp"
#include "core/ops/pixel_ops.hpp"
#include "core/ops/shape_ops.hpp"
#include "core/ops/similarity_ops.hpp"
#include "core/ops/tap_ops.hpp"
#include "core/ops/warp_ops.hpp"

namespace cellreel {

/// Compiles every portable operation for one backend.
template <class BackendWorker>
void addPortableOps(KernelTable& table) {
  using namespace op;
  table.addPortable<BackendWorker>(PixelOps{});
  table.addPortable<BackendWorker>(LevelOps{});
  table.addPortable<BackendWorker>(TapOps{});
  table.addPortable<BackendWorker>(OpList<Clahe, ExtremeUnder>{});
  table.addPortable<BackendWorker>(EdgeOps{});
  table.addPortable<BackendWorker>(EvidenceOps{});
  table.addPortable<BackendWorker>(ComponentOps{});
  table.addPortable<BackendWorker>(CellOps{});
  table.addPortable<BackendWorker>(MeasureOps{});
  table.addPortable<BackendWorker>(DistanceOps{});
  table.addPortable<BackendWorker>(FloodOps{});
  table.addPortable<BackendWorker>(WarpOps{});
  table.addPortable<BackendWorker>(SimilarityOps{});
}

}  // namespace cellreel
