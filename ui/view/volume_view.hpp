#pragma once

#include "ui/view/picture_view.hpp"
#include "ui/view/volume_renderer.hpp"

namespace cellreel::ui {

/// The rendered view of a volume, which turns with the mouse.
class VolumeView : public PictureView {
  Q_OBJECT

 public:
  VolumeView(Document& document, LivePreview& preview, FramePresenter* presenter);
  VolumeView(const VolumeView&) = delete;
  VolumeView& operator=(const VolumeView&) = delete;
  ~VolumeView() override;

  /// There must be a movie.
  Orbit orbit() const;
  Sight sight() const override { return orbit().sight(); }
  Point under(QPointF point) override;
  Axis across() const override { return orbit().facing(); }
  std::vector<Point> inOneSection(const std::vector<Point>& stroke) override;
  /// Draws any picture off screen, with a ray for each pixel.
  QImage renderImage(const Picture& picture, const Looks& looks, const Orbit& orbit, const Annotations& annotations);

 protected:
  void initializeGl() override;
  void paintGl() override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void turnBy(QPointF degrees);

  std::unique_ptr<VolumeRenderer> onScreen_;
  std::unique_ptr<VolumeRenderer> offScreen_;
  std::optional<QPointF> pressedAt_;
  /// The document hears of a turn when the drag ends, so that nothing else draws meanwhile.
  QPointF draggedDegrees_;
  /// Pictures are quick and coarse until it finds that nothing has changed for a moment.
  QTimer rest_;
  bool rested_ = false;
};

}  // namespace cellreel::ui
