#pragma once

#include "core/compute/worker.hpp"

namespace cellreel {

/// The weights at distances 1 to round(4 sigma).
std::vector<float> gaussianWeights(double sigma);
/// A volume is blurred as far along z as along x.
Frame gaussianBlur(Worker& worker, const Frame& input, double sigma);
Frame boxBlur(Worker& worker, const Frame& input, int radius);

/// Undoes a shrinking by `factor`, bilinearly.
Frame enlarged(Worker& worker, const Frame& shrunk, int factor, Size size);

/// Nearly a Gaussian, at a cost that does not grow with sigma: from sigma 6 on it is taken on a coarser grid.
Frame wideBlur(Worker& worker, const Frame& input, double sigma);

}  // namespace cellreel
