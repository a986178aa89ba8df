#pragma once

#include "core/stages/stage_type.hpp"

// Stages that no recipe file can name, since they start a branch from a caller's memory.
namespace cellreel::stages {

/// `labels_from`, with these in the place of its file.
StageType labelsIn(const std::shared_ptr<const Movie>& labels);
/// The frames of `given`, taken as this kind.
StageType framesOf(const Source& given, Kind kind);

}  // namespace cellreel::stages
