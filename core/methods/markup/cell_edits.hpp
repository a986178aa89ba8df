#pragma once

#include "core/methods/markup/markup.hpp"

namespace cellreel {

/// The pixel that holds a point; nothing outside the frame.
std::optional<std::pair<int, int>> pixelAt(Point point, Size size);

/// Applies a correction of cells to labels in host memory. False, with nothing changed, if its cells are not there.
/// A new cell's number is above all others, and at least `leastNew`.
bool applyCellEdit(const Edit& edit, const Frame& labels, u32 leastNew = 1);

/// The corners of an outline that gives back a label's largest piece.
std::vector<Point> cornersOf(const Frame& labels, u32 label);

/// What corrections say about one frame, in host memory.
struct DrawnCells {
  /// The cells that they made or changed.
  Frame labels;
  /// The mask of the cells that they deleted.
  Frame deleted;
};

/// `found` is the frame before its corrections.
DrawnCells drawnCellsOf(const Frame& found, const std::vector<Edit>& edits);

}  // namespace cellreel
