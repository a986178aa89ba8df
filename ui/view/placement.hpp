#pragma once

#include <QRect>

#include "core/compute/framing.hpp"
#include "core/compute/section.hpp"
#include "core/jobs/session/project.hpp"
#include "ui/view/sight.hpp"

namespace cellreel::ui {

/// Where the movie, or one section of its volume, lies in a viewport, in device pixels.
struct Placement {
  QSize viewport;
  /// In the section's picture.
  Camera camera;
  double pixelRatio = 1;
  /// Of the movie's own volume.
  Section section{};

  static Camera fitting(const Framing& framing, QSize viewport) {
    const Point extent = Point{1.0 * framing.size.width, 1.0 * framing.size.height} * framing.step;
    return {lesser(viewport.width() / extent.x, viewport.height() / extent.y), framing.corner.x + extent.x / 2,
            framing.corner.y + extent.y / 2};
  }
  /// The same for the pixels of a cropped or resampled frame.
  Placement within(const Framing& framing) const {
    const Point corner{section.across == Axis::X ? 0 : framing.corner.x,
                       section.across == Axis::Y ? 0 : framing.corner.y};
    return {viewport,
            {camera.zoom * framing.step, (camera.centreX - corner.x) / framing.step,
             (camera.centreY - corner.y) / framing.step},
            pixelRatio,
            {framing.size, section.across}};
  }
  /// On whole pixels, which keeps magnified pixels even.
  QPoint origin() const {
    return {qRound(viewport.width() / 2.0 - camera.centreX * camera.zoom),
            qRound(viewport.height() / 2.0 - camera.centreY * camera.zoom)};
  }
  QPointF toFrame(QPointF point) const { return (point - origin()) / camera.zoom; }
  Sight sight() const {
    const double scale = camera.zoom / pixelRatio;
    return {viewport, pixelRatio, scale, [scale, own = section, corner = QPointF(origin()) / pixelRatio](Point place) {
              const Point flat = own.flatten({place.x, place.y, place.z * own.volume.zStep});
              return Point{(flat.x + 0.5) * scale + corner.x(), (flat.y + 0.5) * scale + corner.y(), flat.z};
            }};
  }
  /// The movie's place under a logical pixel.
  Point under(QPointF point) const {
    const QPointF flat = toFrame(point * pixelRatio);
    const Point place = section.placeOf({flat.x() - 0.5, flat.y() - 0.5});
    return {place.x, place.y, place.z / section.volume.zStep};
  }
  /// The part of the viewport that the frame covers.
  QRect covered(Size frame) const {
    const Size flat = Section{frame, section.across}.size();
    return QRect(origin(), QSize(qRound(flat.width * camera.zoom), qRound(flat.height * camera.zoom))) &
           QRect({}, viewport);
  }
};

}  // namespace cellreel::ui
