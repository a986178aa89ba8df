#pragma once

#include "core/methods/tracking/detections.hpp"
#include "core/stages/analysis.hpp"

namespace cellreel::stages {

/// Stands for each frame's cells, and is empty for a frame that is missing.
using Contents = std::vector<Key>;

/// The cells of the stage's input. Only the frames that have changed are read, with those before them.
MovieDetections detectAll(const AnalysisRun& run, const Contents& contents, double shareOfTheWork);

}  // namespace cellreel::stages
