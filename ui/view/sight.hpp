#pragma once

#include <QPolygonF>
#include <QSize>
#include <functional>

#include "core/base/point.hpp"

namespace cellreel::ui {

/// Where the movie's places show in a view of any kind, for what is drawn over its picture.
struct Sight {
  /// In device pixels.
  QSize viewport;
  double pixelRatio = 1;
  /// Logical pixels for each of the movie's.
  double scale = 1;
  /// To logical pixels. The result's z says how many of the movie's pixels the place lies off a section.
  std::function<Point(Point)> project;

  QPointF onScreen(Point place) const {
    const Point flat = project(place);
    return {flat.x, flat.y};
  }
  QPolygonF onScreen(const std::vector<Point>& places) const {
    QPolygonF line;
    for (const Point place : places) line << onScreen(place);
    return line;
  }
  /// Whether a ball is in sight. A section shows only those that it cuts.
  bool shows(Point middle, double radius) const { return std::abs(project(middle).z) <= radius; }
};

}  // namespace cellreel::ui
