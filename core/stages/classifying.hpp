#pragma once

#include "core/methods/classifying/optimum_paths.hpp"

namespace cellreel::stages {

/// What a stage that classifies finds, once it has a model.
struct TaughtClasses {
  Classifier classifier;
  /// For cells.
  std::optional<OptimumPaths> paths;
};

}  // namespace cellreel::stages
