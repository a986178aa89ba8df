#pragma once

#include <QMouseEvent>
#include <QTimer>

#include "core/compute/frame_presenter.hpp"
#include "ui/state/live_preview.hpp"
#include "ui/view/annotations.hpp"
#include "ui/view/gl_canvas.hpp"

namespace cellreel::ui {

inline bool isClick(QPointF pressedAt, const QMouseEvent& release) {
  return (release.position() - pressedAt).manhattanLength() < 4;
}

/// A view of the preview's picture, on which the tools work.
class PictureView : public GlCanvas {
  Q_OBJECT

 public:
  /// Without a presenter, every frame is uploaded from the host.
  PictureView(Document& document, LivePreview& preview, FramePresenter* presenter, Pace pace = Pace::OfTheScreen);

  /// Of the picture on view. There must be a movie.
  Framing framing() const;
  /// Why the picture is not the final one, or nothing.
  QString badge() const;
  virtual Sight sight() const = 0;
  /// The place that a logical pixel shows, in the movie's pixels and slices.
  virtual Point under(QPointF point) = 0;
  /// Strokes are drawn in sections across this axis.
  virtual Axis across() const = 0;
  /// A stroke that looks the same, and lies in one such section.
  virtual std::vector<Point> inOneSection(const std::vector<Point>& stroke) { return stroke; }

 signals:
  /// For marks that belong on the screen but not in an exported picture.
  void overpainting(QPainter& painter, int frame);

 protected:
  /// Runs `draw`. If that fails, later frames come through the host.
  bool tryToDraw(const std::function<void()>& draw);
  Annotations annotationsOf(const Picture& picture);
  /// Draws off screen, and then paints over that.
  QImage imageOf(const Sight& sight, const std::function<void()>& draw, const std::function<void(QPainter&)>& paint);
  void moveCursorTo(Point place);
  void changeEvent(QEvent* event) override;

  Document& document_;
  LivePreview& preview_;
  FramePresenter* presenter_;
  bool interopFailed_ = false;

 private:
  QString paintedBadge_;
  QTimer badgeTimer_;
};

}  // namespace cellreel::ui
