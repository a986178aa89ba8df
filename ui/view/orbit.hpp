#pragma once

#include <QMatrix4x4>

#include "core/compute/framing.hpp"
#include "core/jobs/session/project.hpp"
#include "ui/view/sight.hpp"

namespace cellreel::ui {

/// How a volume stands before the rendered view. It has no perspective, so one scale bar holds at every depth.
struct Orbit {
  /// In device pixels.
  QSize viewport;
  double pixelRatio = 1;
  Framing framing;
  /// With its cursor, which zooming in heads for.
  VolumeSettings settings;

  /// The box is the volume with the corners 0 and 1. The screen counts device pixels, and z goes away from the viewer.
  QMatrix4x4 boxToScreen() const;
  /// From and to the movie's pixels and slices.
  QVector3D inBox(Point place) const;
  Point inMovie(QVector3D place) const;
  /// Device pixels for each of the frame's.
  double zoom() const;
  /// The screen's z at the box's farthest corner, and at the plane before which all is cut away.
  float farthest() const;
  float nearest() const;
  /// The axis that points most nearly at the viewer.
  Axis facing() const;
  Sight sight() const;
  bool operator==(const Orbit&) const = default;
};

/// The eight corners of the box. The bits of `index` stand for x, y and z.
QVector3D cornerOfBox(int index);

}  // namespace cellreel::ui
