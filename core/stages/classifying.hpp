#pragma once

#include "core/methods/classifying/optimum_paths.hpp"

namespace cellreel::stages {

/// What a stage that classifies finds, once it has a model.
struct TaughtClasses {
  Classifier classifier;
  /// For cells.
  std::optional<OptimumPaths> paths;
  /// For pixels: from this movie's grey values to the model's.
  GreyScaling scaling{};
};

}  // namespace cellreel::stages
