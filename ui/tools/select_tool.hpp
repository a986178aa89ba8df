#pragma once

#include "ui/state/results.hpp"
#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// A click selects a cell, and a drag with Shift marks those that it goes around. It draws both.
class SelectTool : public ViewTool {
 public:
  SelectTool(Document& document, Toolbox& toolbox, PictureView& view, Results& results);

 protected:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override { lasso_.push_back({event.position().x(), event.position().y()}); }
  void release(const QMouseEvent& event) override;
  void releaseUntaken(const QMouseEvent& event) override;
  void reset() override { lasso_.clear(); }
  void paint(QPainter& painter, int frame) const override;

 private:
  Results& results_;
  std::optional<QPointF> pressedAt_;
  /// On the screen.
  std::vector<Point> lasso_;
};

}  // namespace cellreel::ui
