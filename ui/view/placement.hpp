#pragma once

#include <QPolygonF>
#include <QRect>

#include "core/jobs/session/project.hpp"

namespace cellreel::ui {

/// Where the movie lies in a viewport, in device pixels.
struct Placement {
  QSize viewport;
  Camera camera;
  double pixelRatio = 1;

  static Camera fitting(const Framing& framing, QSize viewport) {
    const Point extent = Point{1.0 * framing.size.width, 1.0 * framing.size.height} * framing.step;
    return {lesser(viewport.width() / extent.x, viewport.height() / extent.y), framing.corner.x + extent.x / 2,
            framing.corner.y + extent.y / 2};
  }
  /// The same for the pixels of a cropped or resampled frame.
  Placement within(const Framing& framing) const {
    return {viewport,
            {camera.zoom * framing.step, (camera.centreX - framing.corner.x) / framing.step,
             (camera.centreY - framing.corner.y) / framing.step},
            pixelRatio};
  }
  /// On whole pixels, which keeps magnified pixels even.
  QPoint origin() const {
    return {qRound(viewport.width() / 2.0 - camera.centreX * camera.zoom),
            qRound(viewport.height() / 2.0 - camera.centreY * camera.zoom)};
  }
  QPointF toFrame(QPointF point) const { return (point - origin()) / camera.zoom; }
  /// Between the places of cells and markup, and logical pixels.
  QPointF onScreen(Point point) const {
    return (QPointF(point.x + 0.5, point.y + 0.5) * camera.zoom + origin()) / pixelRatio;
  }
  QPolygonF onScreen(const std::vector<Point>& points) const {
    QPolygonF line;
    for (const Point point : points) line << onScreen(point);
    return line;
  }
  Point under(QPointF point) const {
    return {toFrame(point * pixelRatio).x() - 0.5, toFrame(point * pixelRatio).y() - 0.5};
  }
  /// The part of the viewport that the frame covers.
  QRect covered(Size frame) const {
    return QRect(origin(), QSize(qRound(frame.width * camera.zoom), qRound(frame.height * camera.zoom))) &
           QRect({}, viewport);
  }
};

}  // namespace cellreel::ui
