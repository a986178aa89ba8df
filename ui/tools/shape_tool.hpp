#pragma once

#include "ui/state/shape_selection.hpp"
#include "ui/tools/view_tool.hpp"

namespace cellreel::ui {

/// Draws, moves and reshapes what is measured by hand.
class ShapeTool : public ViewTool {
 public:
  ShapeTool(Document& document, Toolbox& toolbox, PictureView& view, ShapeSelection& shapes);

  bool eventFilter(QObject* target, QEvent* event) override;

 protected:
  bool press(const QMouseEvent& event) override;
  void drag(const QMouseEvent& event) override;
  void release(const QMouseEvent& event) override;
  void hover(const QMouseEvent& event) override;
  void reset() override;
  void paint(QPainter& painter, int frame) const override;

 private:
  /// A shape as it was when it was grabbed.
  struct Grip {
    Shape shape;
    Point start;
    /// -1 for the whole.
    int handle = -1;
  };

  bool grab(Point place);
  bool touches(const Shape& shape, Point place) const;
  void startDrawing(Point place);
  void finishPolygon();
  void paintShape(QPainter& painter, const Shape& shape, QColor colour, bool selected) const;

  ShapeSelection& shapes_;
  std::optional<Grip> grip_;
  std::optional<Shape> drawn_;
  /// Where the next corner of a polygon would go.
  Point cursor_;
  Point pressedAt_;
  /// The polygon is being drawn in one stroke, and not click by click.
  bool freehand_ = false;
  /// The last picture had shapes. Without any, a change of the recipe needs no drawing of its own.
  mutable bool painted_ = false;
};

}  // namespace cellreel::ui
