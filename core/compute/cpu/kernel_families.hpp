#pragma once

#include "core/compute/worker.hpp"

namespace cellreel::cpu {

void addPortableKernels(KernelTable& table);
void addHistogramKernels(KernelTable& table);
void addMedianKernels(KernelTable& table);
void addExtremeKernel(KernelTable& table);
void addSeparableKernel(KernelTable& table);
void addNonLocalMeansKernel(KernelTable& table);
void addLocalRankKernel(KernelTable& table);
void addFloodKernel(KernelTable& table);
void addNearestKernel(KernelTable& table);
void addRunMedianKernel(KernelTable& table);
void addConvolutionKernels(KernelTable& table);
void addJointHistogramKernel(KernelTable& table);

}  // namespace cellreel::cpu
