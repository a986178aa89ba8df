#include "ui/view/orbit.hpp"

namespace cellreel::ui {
namespace {

QVector3D extentOf(Size size) {
  return {static_cast<float>(size.width), static_cast<float>(size.height), static_cast<float>(size.depth) * size.zStep};
}

std::array<float, 8> depthsOfCorners(const QMatrix4x4& boxToScreen) {
  std::array<float, 8> depths{};
  for (int index = 0; float& depth : depths) depth = boxToScreen.map(cornerOfBox(index++)).z();
  return depths;
}

}  // namespace

QVector3D cornerOfBox(int index) {
  const auto bit = [index](int value) { return static_cast<float>(index / value % 2); };
  return {bit(1), bit(2), bit(4)};
}

double Orbit::zoom() const {
  return settings.zoom * lesser(viewport.width(), viewport.height()) / extentOf(framing.size).length();
}

QMatrix4x4 Orbit::boxToScreen() const {
  QVector3D pivot(0.5, 0.5, 0.5);
  if (settings.cursor && settings.zoom > 1)
    pivot += (inBox(*settings.cursor) - pivot) * static_cast<float>(1 - 1 / settings.zoom);
  QMatrix4x4 matrix;
  matrix.translate(static_cast<float>(viewport.width()) / 2, static_cast<float>(viewport.height()) / 2);
  matrix.rotate(static_cast<float>(settings.tiltDeg), 1, 0, 0);
  matrix.rotate(static_cast<float>(-settings.turnDeg), 0, 1, 0);
  matrix.scale(extentOf(framing.size) * static_cast<float>(zoom()));
  matrix.translate(-pivot);
  return matrix;
}

QVector3D Orbit::inBox(Point place) const {
  const Point own = framing.fromMovie(place) + Point{0.5, 0.5, framing.size.zStep / 2};
  return QVector3D(static_cast<float>(own.x), static_cast<float>(own.y), static_cast<float>(own.z)) /
         extentOf(framing.size);
}

Point Orbit::inMovie(QVector3D place) const {
  place *= extentOf(framing.size);
  return framing.toMovie({place.x() - 0.5, place.y() - 0.5, place.z() - framing.size.zStep / 2});
}

float Orbit::farthest() const {
  return std::ranges::max(depthsOfCorners(boxToScreen()));
}

float Orbit::nearest() const {
  return std::lerp(std::ranges::min(depthsOfCorners(boxToScreen())), farthest(), static_cast<float>(settings.clipped));
}

Axis Orbit::facing() const {
  const QVector3D way = boxToScreen().inverted().mapVector({0, 0, 1}) * extentOf(framing.size);
  const std::array shares{std::abs(way.z()), std::abs(way.y()), std::abs(way.x())};
  return static_cast<Axis>(std::ranges::max_element(shares) - shares.begin());
}

Sight Orbit::sight() const {
  // What the clipping plane has cut away is out of sight.
  return {viewport, pixelRatio, zoom() / framing.step / pixelRatio,
          [self = *this, matrix = boxToScreen(), cut = nearest(), perPixel = zoom() / framing.step](Point place) {
            const QVector3D seen = matrix.map(self.inBox(place));
            return Point{seen.x() / self.pixelRatio, seen.y() / self.pixelRatio,
                         lesser(0.F, seen.z() - cut) / perPixel};
          }};
}

}  // namespace cellreel::ui
