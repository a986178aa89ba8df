#pragma once

#include "core/methods/learning/example.hpp"

namespace cellreel {

/// A few of the drawn cells with their outlines, as `Model::picture` holds them.
Frame pictureOfDrawnCells(const std::vector<Example>& examples);

}  // namespace cellreel
