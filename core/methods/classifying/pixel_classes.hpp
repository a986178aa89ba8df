#pragma once

#include "core/compute/ops/spot_ops.hpp"
#include "core/methods/classifying/classifier.hpp"

namespace cellreel {

/// Models name them, so they must not change within a version.
const std::vector<std::string>& pixelFeatureNames();

/// Those of each pixel in turn.
std::vector<float> featuresAt(Worker& worker, const Frame& frame, const std::vector<op::Pixel>& pixels);
/// Grows the forest anew from the examples. Beyond a limit, the largest class first loses some.
void growForest(Worker& worker, Classifier& classifier);
Frame maskOfClass(Worker& worker, const Classifier& classifier, const Frame& frame, int wanted);

}  // namespace cellreel
