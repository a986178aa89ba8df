#pragma once

#include "core/compute/ops/cell_value_ops.hpp"
#include "core/compute/ops/distance_ops.hpp"
#include "core/compute/ops/filter_ops.hpp"
#include "core/compute/ops/flood_ops.hpp"
#include "core/compute/ops/level_ops.hpp"
#include "core/compute/ops/similarity_ops.hpp"
#include "core/compute/ops/tensor_ops.hpp"
#include "gpu/gpu_worker.hpp"

namespace cellreel::gpu {

void addPortableKernels(KernelTable& table);

// The operations that have tuned code.
op::Tensor convolve(GpuWorker& worker, const op::Convolve& op);
op::Tensor addAndConvolve(GpuWorker& worker, const op::AddAndConvolve& op);
op::FineAndPooled convolveAndPool(GpuWorker& worker, const op::ConvolveAndPool& op);
Frame findWeightGradients(GpuWorker& worker, const op::FindWeightGradients& op);
Frame flood(GpuWorker& worker, const op::Flood& op);
Frame travel(GpuWorker& worker, const op::Travel& op);
Frame findRange(GpuWorker& worker, const op::FindRange& op);
Frame findExtent(GpuWorker& worker, const op::FindExtent& op);
Frame countLevels(GpuWorker& worker, const op::CountLevels& op);
Frame runningSum(GpuWorker& worker, const op::RunningSum& op);
Frame choose(GpuWorker& worker, const op::ChooseLevel& op);
Frame jointHistograms(GpuWorker& worker, const op::JointHistograms& op);
Frame localRank(GpuWorker& worker, const op::LocalRank& op);
Frame repeatedMedian(GpuWorker& worker, const op::RepeatedMedian3& op);
Frame median(GpuWorker& worker, const op::Median& op);
Frame findNearest(GpuWorker& worker, const op::FindNearest& op);
Frame nonLocalMeans(GpuWorker& worker, const op::NonLocalMeans& op);
Frame medianOfRuns(GpuWorker& worker, const op::MedianOfRuns& op);
Frame selectKeys(GpuWorker& worker, const op::SelectKeys& op);
Frame separable(GpuWorker& worker, const op::Separable& op);

}  // namespace cellreel::gpu
