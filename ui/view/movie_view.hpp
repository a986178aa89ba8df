#pragma once

#include "ui/view/picture_view.hpp"

namespace cellreel::ui {

/// The view of a flat frame, or of one section through a volume, with zoom, pan and the before/after split.
class MovieView : public PictureView {
  Q_OBJECT

 public:
  MovieView(Document& document, LivePreview& preview, FramePresenter* presenter, Axis across);
  MovieView(const MovieView&) = delete;
  MovieView& operator=(const MovieView&) = delete;
  ~MovieView() override;

  Placement placement() const;
  Sight sight() const override { return placement().sight(); }
  Point under(QPointF point) override { return placement().under(point); }
  Axis across() const override { return across_; }
  /// `zoom` is in device pixels for each frame pixel; the frame point under `anchor` stays there.
  void zoomTo(double zoom, std::optional<QPointF> anchor = {});
  /// Draws any picture off screen. Null if the display cannot.
  QImage renderImage(const Picture& picture, const Looks& looks, const Placement& placement,
                     const Annotations& annotations);

 signals:
  void hovered(std::optional<Point> place);

 protected:
  void initializeGl() override;
  void paintGl() override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  enum class Drag { None, Pan, Split, Crosshair };

  void findLimits();
  /// That of the slice, whose zoom all sections share.
  Camera sliceCamera() const;
  /// `centre` is in this section's picture.
  void lookAt(QPointF centre, double zoom);
  Drag dragFrom(QPointF point) const;

  Axis across_;
  std::unique_ptr<Renderer> onScreen_;
  std::unique_ptr<Renderer> offScreen_;
  Drag drag_ = Drag::None;
  QPointF pressedAt_;
  QPointF lastPoint_;
  /// Where a side view has been panned to along z.
  std::optional<double> pannedDepth_;
  int wheelTurned_ = 0;
};

}  // namespace cellreel::ui
