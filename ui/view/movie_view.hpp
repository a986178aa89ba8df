#pragma once

#include "ui/state/live_preview.hpp"
#include "ui/view/annotations.hpp"
#include "ui/view/gl_canvas.hpp"

namespace cellreel::ui {

/// The OpenGL view, with zoom, pan and the before/after split.
class MovieView : public GlCanvas {
  Q_OBJECT

 public:
  /// Without a presenter, every frame is uploaded from the host.
  MovieView(Document& document, LivePreview& preview, FramePresenter* presenter);
  MovieView(const MovieView&) = delete;
  MovieView& operator=(const MovieView&) = delete;
  ~MovieView() override;

  /// Of the picture on view. There must be a movie.
  Framing framing() const;
  Placement placement() const;
  /// `zoom` is in device pixels for each frame pixel; the frame point under `anchor` stays there.
  void zoomTo(double zoom, std::optional<QPointF> anchor = {});
  /// Why the picture is not the final one, or nothing.
  QString badge() const;

  /// Draws any picture off screen. Null until the view has been shown.
  QImage renderImage(const Picture& picture, const Looks& looks, const Placement& placement,
                     const Annotations& annotations);

 signals:
  void hovered(std::optional<QPoint> pixel);
  /// For marks that belong on the screen but not in an exported picture.
  void overpainting(QPainter& painter, int frame);

 protected:
  void initializeGl() override;
  void paintGl() override;
  void changeEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  enum class Drag { None, Pan, Split };

  void findLimits();
  bool nearSplit(QPointF point) const;

  Document& document_;
  LivePreview& preview_;
  FramePresenter* presenter_;
  bool interopFailed_ = false;
  std::unique_ptr<Renderer> onScreen_;
  std::unique_ptr<Renderer> offScreen_;
  Drag drag_ = Drag::None;
  QPointF lastPoint_;
  QString paintedBadge_;
  QTimer badgeTimer_;
};

}  // namespace cellreel::ui
