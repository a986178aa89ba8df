#pragma once

#include "core/base/point.hpp"
#include "core/compute/frame.hpp"

namespace cellreel {

enum class Axis { Z, Y, X };

/// The coordinate along an axis.
inline double& along(Axis axis, Point& point) {
  if (axis == Axis::Z) return point.z;
  return axis == Axis::Y ? point.y : point.x;
}

/// A flat picture of a volume, with square pixels. Across y it has z downward, and across x to the right, so that both
/// line up with a slice. A flat frame is its own section across z.
struct Section {
  Size volume;
  Axis across = Axis::Z;
  /// The slice, row or column.
  int index = 0;

  /// The one that is nearest to a place.
  static Section through(Point place, Axis across, Size volume) {
    place.z /= volume.zStep;
    const Section first{volume, across};
    return {volume, across, clamped(static_cast<int>(std::lround(along(across, place))), 0, first.count() - 1)};
  }

  int count() const {
    if (across == Axis::Z) return volume.depth;
    return across == Axis::Y ? volume.height : volume.width;
  }
  Size size() const {
    const int deep = greater(1, static_cast<int>(std::lround(1.0 * volume.depth * volume.zStep)));
    if (across == Axis::Z) return volume.slice();
    return across == Axis::Y ? Size{volume.width, deep} : Size{deep, volume.height};
  }
  /// Where a place of the volume shows in the picture. Its z says how far behind the section it lies.
  Point flatten(Point place) const {
    if (across == Axis::Z) return {place.x, place.y, place.z - 1.0 * index * volume.zStep};
    const double deep = place.z + firstSliceAt();
    return across == Axis::Y ? Point{place.x, deep, place.y - index} : Point{deep, place.y, place.x - index};
  }
  /// The other way round.
  Point placeOf(Point flat) const {
    if (across == Axis::Z) return {flat.x, flat.y, flat.z + 1.0 * index * volume.zStep};
    return across == Axis::Y ? Point{flat.x, flat.z + index, flat.y - firstSliceAt()}
                             : Point{flat.z + index, flat.y, flat.x - firstSliceAt()};
  }
  double firstSliceAt() const { return (volume.zStep - 1) / 2.0; }
  bool operator==(const Section&) const = default;
};

}  // namespace cellreel
