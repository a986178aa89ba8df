#pragma once

#include "core/compute/cpu/cpu_worker.hpp"
#include "core/compute/ops/cell_value_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/compute/ops/flow_ops.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/network_ops.hpp"
#include "core/compute/ops/shape_ops.hpp"
#include "core/compute/ops/similarity_ops.hpp"

namespace cellreel::cpu {

void addPortableKernels(KernelTable& table);

// The operations that have tuned code.
op::Tensor convolve(CpuWorker& worker, const op::Convolve& op);
op::Tensor addAndConvolve(CpuWorker& worker, const op::AddAndConvolve& op);
op::FineAndPooled convolveAndPool(CpuWorker& worker, const op::ConvolveAndPool& op);
Frame findWeightGradients(CpuWorker& worker, const op::FindWeightGradients& op);
op::Tensor toBlocks(CpuWorker& worker, const op::ToBlocks& op);
op::Tensor pool(CpuWorker& worker, const op::Pool& op);
op::Tensor addEnlarged(CpuWorker& worker, const op::AddEnlarged& op);
op::Tensor passWhereActive(CpuWorker& worker, const op::PassWhereActive& op);
op::Tensor addPoolGradient(CpuWorker& worker, const op::AddPoolGradient& op);
op::ShiftField refineFlow(CpuWorker& worker, const op::RefineFlow& op);
Frame warpByShifts(CpuWorker& worker, const op::WarpByShifts& op);
Frame extremeUnder(CpuWorker& worker, const op::ExtremeUnder& given);
Frame flood(CpuWorker& worker, const op::Flood& op);
Frame travel(CpuWorker& worker, const op::Travel& op);
Frame findRange(CpuWorker& worker, const op::FindRange& op);
Frame findExtent(CpuWorker& worker, const op::FindExtent& op);
Frame countLevels(CpuWorker& worker, const op::CountLevels& op);
Frame runningSum(CpuWorker& worker, const op::RunningSum& op);
Frame choose(CpuWorker& worker, const op::ChooseLevel& op);
Frame jointHistograms(CpuWorker& worker, const op::JointHistograms& op);
Frame localRank(CpuWorker& worker, const op::LocalRank& op);
Frame repeatedMedian(CpuWorker& worker, const op::RepeatedMedian3& op);
Frame median(CpuWorker& worker, const op::Median& op);
Frame findNearest(CpuWorker& worker, const op::FindNearest& op);
Frame nonLocalMeans(CpuWorker& worker, const op::NonLocalMeans& op);
Frame medianOfRuns(CpuWorker& worker, const op::MedianOfRuns& op);
Frame selectKeys(CpuWorker& worker, const op::SelectKeys& op);
Frame separable(CpuWorker& worker, const op::Separable& op);

}  // namespace cellreel::cpu
