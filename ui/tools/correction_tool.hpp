#pragma once

#include "ui/state/cell_teaching.hpp"
#include "ui/state/results.hpp"
#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// Turns strokes into corrections of cells and tracks, and into the regions that count.
class CorrectionTool : public ViewTool {
 public:
  CorrectionTool(Document& document, Toolbox& toolbox, PictureView& view, CellTeaching& teaching, Results& results,
                 bool drawsRegions)
      : ViewTool(document, toolbox, view), teaching_(teaching), results_(results), drawsRegions_(drawsRegions) {}

 protected:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override;
  void release(const QMouseEvent& event) override;
  void reset() override;
  void paint(QPainter& painter, int frame) const override;

 private:
  /// Null unless the cell there is known to be tracked.
  const Track* trackAt(Point point) const;
  /// A drawn correction, in one section of a volume.
  Edit drawn(EditKind kind, const std::vector<Point>& stroke) const;
  void deleteTrackAt(Point point);
  /// Nothing while it lacks a second cell.
  std::optional<Edit> editOf(const std::vector<Point>& stroke);

  CellTeaching& teaching_;
  Results& results_;
  bool drawsRegions_;
  std::vector<Point> stroke_;
};

}  // namespace cellreel::ui
