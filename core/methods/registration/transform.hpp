#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "core/base/point.hpp"
#include "core/compute/ops/warp_ops.hpp"

namespace cellreel {

inline Point centreOf(Size size) {
  return {(size.width - 1) / 2.0, (size.height - 1) / 2.0};
}

/// Takes a place in the reference to where the same thing lies in the moving frame.
struct Transform {
  double xx = 1;
  double xy = 0;
  double x0 = 0;
  double yx = 0;
  double yy = 1;
  double y0 = 0;

  static Transform shift(double x, double y) { return {1, 0, x, 0, 1, y}; }
  static Transform turn(double radians) {
    return {std::cos(radians), -std::sin(radians), 0, std::sin(radians), std::cos(radians), 0};
  }

  /// From a framed pixel to the movie's.
  static Transform of(const Framing& framing) {
    return {framing.step, 0, framing.firstCentre().x, 0, framing.step, framing.firstCentre().y};
  }

  Point operator()(Point point) const { return {xx * point.x + xy * point.y + x0, yx * point.x + yy * point.y + y0}; }

  /// `first`, and then this one.
  Transform operator*(const Transform& first) const {
    const Point origin = (*this)({first.x0, first.y0});
    return {xx * first.xx + xy * first.yx, xx * first.xy + xy * first.yy, origin.x,
            yx * first.xx + yy * first.yx, yx * first.xy + yy * first.yy, origin.y};
  }

  Transform about(Point centre) const { return shift(centre.x, centre.y) * *this * shift(-centre.x, -centre.y); }

  op::PixelMap map() const {
    const auto narrow = [](double value) { return static_cast<float>(value); };
    return {narrow(xx), narrow(xy), narrow(x0), narrow(yx), narrow(yy), narrow(y0)};
  }
};

/// A transform as people read it: the content is scaled and sheared, turned clockwise about the centre, and shifted.
struct Pose {
  static constexpr double radiansPerDegree = std::numbers::pi / 180;

  double shiftX = 0;
  double shiftY = 0;
  double angleDeg = 0;
  double scaleX = 1;
  double scaleY = 1;
  double shear = 0;
  /// In slices.
  double shiftZ = 0;

  static Pose of(const Transform& transform, Size size) {
    const Point centre = centreOf(size);
    const double angle = std::atan2(transform.yx, transform.xx);
    const Transform upright = Transform::turn(-angle) * transform;
    return {transform(centre).x - centre.x,
            transform(centre).y - centre.y,
            angle / radiansPerDegree,
            upright.xx,
            upright.yy,
            upright.xy};
  }

  Transform transform(Size size) const {
    return (Transform::shift(shiftX, shiftY) * Transform::turn(angleDeg * radiansPerDegree) *
            Transform{scaleX, shear, 0, 0, scaleY, 0})
        .about(centreOf(size));
  }
};

}  // namespace cellreel
