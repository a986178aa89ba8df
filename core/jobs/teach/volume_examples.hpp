#pragma once

#include "core/methods/learning/example.hpp"
#include "core/methods/learning/model.hpp"

namespace cellreel {

/// The network learns from flat pictures. A volume gives a few of its sections that have labels, and a flat example
/// itself. Cells that were drawn on single slices are seen only there.
std::vector<Example> flatExamplesOf(Worker& worker, const Example& example);
/// The built-in one that suits them.
Model modelToStartFrom(const std::vector<Example>& examples);

}  // namespace cellreel
