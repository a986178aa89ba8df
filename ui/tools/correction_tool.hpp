#pragma once

#include "ui/state/tutor.hpp"
#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// Turns strokes into corrections of cells and tracks, and into the regions that count.
class CorrectionTool : public ViewTool {
 public:
  CorrectionTool(Document& document, Toolbox& toolbox, MovieView& view, Tutor& tutor)
      : ViewTool(document, toolbox, view), tutor_(tutor) {}

 protected:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override;
  void release(const QMouseEvent& event) override;
  void reset() override;
  void paint(QPainter& painter, int frame) const override;

 private:
  /// Nothing while it lacks a second cell.
  std::optional<Edit> editOf(const std::vector<Point>& stroke);

  Tutor& tutor_;
  std::vector<Point> stroke_;
  /// The first of two cells, with its frame.
  std::optional<std::pair<int, Point>> first_;
};

}  // namespace cellreel::ui
