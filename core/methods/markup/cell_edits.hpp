#pragma once

#include "core/methods/markup/markup.hpp"

namespace cellreel {

/// The pixel that holds a point, kept within the frame.
/// Nothing outside the frame.
std::optional<std::pair<int, int>> pixelAt(Point point, Size size);

/// Applies a correction of cells to labels in host memory. False, with nothing changed, if its cells are not there.
bool applyCellEdit(const Edit& edit, const Frame& labels);

}  // namespace cellreel
