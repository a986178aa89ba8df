#pragma once

#include "core/compute/ops/cell_ops.hpp"
#include "core/compute/ops/cell_outline_ops.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "core/compute/ops/clahe_op.hpp"
#include "core/compute/ops/component_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/edge_ops.hpp"
#include "core/compute/ops/evidence_ops.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/compute/ops/flow_ops.hpp"
#include "core/compute/ops/forest_ops.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/logic_ops.hpp"
#include "core/compute/ops/loss_ops.hpp"
#include "core/compute/ops/measure_ops.hpp"
#include "core/compute/ops/mending_ops.hpp"
#include "core/compute/ops/network_ops.hpp"
#include "core/compute/ops/pixel_feature_ops.hpp"
#include "core/compute/ops/pixel_ops.hpp"
#include "core/compute/ops/section_ops.hpp"
#include "core/compute/ops/shape_ops.hpp"
#include "core/compute/ops/signal_ops.hpp"
#include "core/compute/ops/similarity_ops.hpp"
#include "core/compute/ops/solid_ops.hpp"
#include "core/compute/ops/spot_ops.hpp"
#include "core/compute/ops/tap_ops.hpp"
#include "core/compute/ops/volume_ops.hpp"
#include "core/compute/ops/warp_ops.hpp"

namespace cellreel {

/// Compiles every portable operation for one backend.
template <class BackendWorker>
void addPortableOps(KernelTable& table) {
  using namespace op;
  table.addPortable<BackendWorker>(PixelOps{});
  table.addPortable<BackendWorker>(LevelOps{});
  table.addPortable<BackendWorker>(TapOps{});
  table.addPortable<BackendWorker>(OpList<Clahe, ExtremeUnder, Mend>{});
  table.addPortable<BackendWorker>(EdgeOps{});
  table.addPortable<BackendWorker>(EvidenceOps{});
  table.addPortable<BackendWorker>(ComponentOps{});
  table.addPortable<BackendWorker>(RunOps{});
  table.addPortable<BackendWorker>(CellOps{});
  table.addPortable<BackendWorker>(MeasureOps{});
  table.addPortable<BackendWorker>(DistanceOps{});
  table.addPortable<BackendWorker>(FloodOps{});
  table.addPortable<BackendWorker>(WarpOps{});
  table.addPortable<BackendWorker>(ShiftOps{});
  table.addPortable<BackendWorker>(OpList<RefineFlow, DropUnseenShifts, GrowForest>{});
  table.addPortable<BackendWorker>(PixelFeatureOps{});
  table.addPortable<BackendWorker>(SimilarityOps{});
  table.addPortable<BackendWorker>(LogicOps{});
  table.addPortable<BackendWorker>(SpotOps{});
  table.addPortable<BackendWorker>(SignalOps{});
  table.addPortable<BackendWorker>(CellValueOps{});
  table.addPortable<BackendWorker>(CellOutlineOps{});
  table.addPortable<BackendWorker>(TensorOps{});
  table.addPortable<BackendWorker>(NetworkOps{});
  table.addPortable<BackendWorker>(LossOps{});
  table.addPortable<BackendWorker>(VolumeOps{});
  table.addPortable<BackendWorker>(SectionOps{});
  table.addPortable<BackendWorker>(OpList<SumSolids>{});
}

}  // namespace cellreel
