#pragma once

#include <QMouseEvent>

#include "ui/tools/toolbox.hpp"
#include "ui/view/movie_view.hpp"

namespace cellreel::ui {

/// Takes the left mouse button on the view when it wants to, and draws over the picture. Of several, the one that was
/// made last is asked first.
class ViewTool : public QObject {
 public:
  ViewTool(Document& document, Toolbox& toolbox, MovieView& view);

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

  /// In the movie's pixels, to a tenth, and not far outside them.
  Point placeOf(const QMouseEvent& event) const;
  /// Logical pixels for each of the movie's.
  double scale() const { return view_.placement().camera.zoom / view_.placement().pixelRatio; }

  Document& document_;
  Toolbox& toolbox_;
  MovieView& view_;

 private:
  bool dragging_ = false;
};

}  // namespace cellreel::ui
