#pragma once

#include <QMouseEvent>

#include "ui/tools/toolbox.hpp"
#include "ui/view/picture_view.hpp"

namespace cellreel::ui {

/// Takes the left mouse button on the view when it wants to, and draws over the picture. Of several, the one that was
/// made last is asked first.
class ViewTool : public QObject {
 public:
  ViewTool(Document& document, Toolbox& toolbox, PictureView& view);

  bool eventFilter(QObject* target, QEvent* event) override;

 protected:
  /// True takes the drag that follows.
  virtual bool press(const QMouseEvent& event) = 0;
  virtual void drag(const QMouseEvent& event) = 0;
  virtual void release(const QMouseEvent& event) = 0;
  /// These see the mouse while no drag is taken.
  virtual void hover(const QMouseEvent& /*event*/) {}
  virtual void releaseUntaken(const QMouseEvent& /*event*/) {}
  /// Another tool has been chosen.
  virtual void reset() = 0;
  virtual void paint(QPainter& painter, int frame) const = 0;

  /// In the movie's pixels and slices, to a tenth, and not far outside them.
  Point placeOf(const QMouseEvent& event) const;
  /// For what holds in all slices.
  Point flatPlaceOf(const QMouseEvent& event) const {
    const Point place = placeOf(event);
    return {place.x, place.y};
  }
  /// Logical pixels for each of the movie's.
  double scale() const { return view_.sight().scale; }

  Document& document_;
  Toolbox& toolbox_;
  PictureView& view_;

 private:
  bool dragging_ = false;
};

}  // namespace cellreel::ui
