#pragma once

#include <map>
#include "core/methods/markup/markup.hpp"

namespace cellreel {

/// The column and the row of the pixel that holds a point; nothing outside the frame. A volume's rows are counted
/// through all slices.
std::optional<std::pair<int, int>> pixelAt(Point point, Size size);

/// Applies corrections of cells to labels in host memory. Each touches only the pixels around its cells.
class CellEditor {
 public:
  /// A new cell's number is above all others, and at least `room` above the highest that there is now.
  explicit CellEditor(Frame labels, u32 room = 0);

  /// False, with nothing changed, if its cells are not there.
  bool apply(const Edit& edit);

  /// Both ends are included.
  struct Box {
    int left = INT_MAX;
    int top = INT_MAX;
    int right = -1;
    int bottom = -1;

    void include(const Box& other) {
      *this = {lesser(left, other.left), lesser(top, other.top), greater(right, other.right),
               greater(bottom, other.bottom)};
    }
  };

 private:
  u32 labelUnder(Point point) const;
  u32 unusedLabel();
  void relabel(u32 from, u32 to);
  bool relabelAll(const std::vector<Point>& points, u32 label);
  bool split(Point from, Point to, Axis across);
  void paint(const Edit& edit, u32 label);
  void outline(const Edit& edit);

  Frame labels_;
  /// Each holds all pixels of its label, which may have none left.
  std::map<u32, Box> boxes_;
  u32 leastNew_ = 1;
};

/// The corners of an outline that gives back a label's largest piece. In a volume, those of each slice in turn.
std::vector<Point> cornersOf(const Frame& labels, u32 label);

/// What corrections say about one frame, in host memory.
struct DrawnCells {
  /// The cells that they made or changed.
  Frame labels;
  /// The mask of the cells and pixels that they deleted.
  Frame deleted;
};

/// `found` is the frame before its corrections.
DrawnCells drawnCellsOf(const Frame& found, const std::vector<Edit>& edits);

}  // namespace cellreel
