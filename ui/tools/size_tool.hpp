#pragma once

#include <QAction>

#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// Sets the selected stage's diameter from one drag across a cell.
class SizeTool : public ViewTool {
 public:
  /// It takes the mouse while `wanted` is checked, and unchecks it afterwards.
  SizeTool(Document& document, LivePreview& preview, Toolbox& toolbox, PictureView& view, QAction* wanted);

 private:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override;
  void release(const QMouseEvent& event) override;
  void reset() override;
  void paint(QPainter& painter, int frame) const override;
  void takeUp(bool wanted);
  void setDiameter(double moviePixels);

  LivePreview& preview_;
  QAction* wanted_;
  bool inHand_ = false;
  /// Its two ends, or nothing.
  std::vector<Point> line_;
  Task task_;
};

}  // namespace cellreel::ui
