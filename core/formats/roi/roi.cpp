#include "core/formats/roi/roi.hpp"

#include <cmath>
#include <map>
#include <numbers>

namespace cellreel {
namespace {

using Ring = std::vector<Point>;

constexpr u64 roiHeaderBytes = 64;
enum RoiType { Polygon = 0, Rectangle = 1, Oval = 2, Freehand = 7, Traced = 8 };

/// ImageJ stores coordinates from -5000 to 60535 in 16 bits.
int coordinateAt(const Block& roi, u64 offset) {
  const int value = roi.at<std::int16_t>(offset);
  return value < -5000 ? value + 65536 : value;
}

Point floatPointAt(const Block& roi, u64 xOffset, u64 yOffset) {
  return {roi.at<float>(xOffset), roi.at<float>(yOffset)};
}

/// A box whose corners are quarters of an ellipse with these radii.
Ring roundedBox(Point low, Point high, Point radii) {
  const int steps = radii.x > 0 ? 64 : 1;
  Ring ring;
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Point centre{quarter == 0 || quarter == 3 ? high.x - radii.x : low.x + radii.x,
                       quarter < 2 ? high.y - radii.y : low.y + radii.y};
    for (int step = 0; step <= steps; ++step) {
      const double angle = (quarter + 1.0 * step / steps) * std::numbers::pi / 2;
      ring.push_back(centre + Point{radii.x * std::cos(angle), radii.y * std::sin(angle)});
    }
  }
  return ring;
}

Ring polygonOf(const Block& roi, Point origin, bool subPixel) {
  const u64 count = roi.at<u16>(16) > 0 ? roi.at<u16>(16) : roi.at<u32>(18);
  Ring ring;
  for (u64 index = 0; index < count; ++index) {
    const u64 whole = roiHeaderBytes + 2 * index;
    const u64 exact = roiHeaderBytes + 4 * count + 4 * index;
    ring.push_back(subPixel ? floatPointAt(roi, exact, exact + 4 * count)
                            : origin + Point{1.0 * roi.at<u16>(whole), 1.0 * roi.at<u16>(whole + 2 * count)});
  }
  return ring;
}

/// Adds the Bézier curve from the ring's last point through `controls`, without its start.
void addCurve(Ring& ring, Ring controls) {
  const int steps = controls.size() == 1 ? 1 : 16;
  controls.insert(controls.begin(), ring.back());
  for (int step = 1; step <= steps; ++step) {
    Ring points = controls;
    for (; points.size() > 1; points.pop_back())
      for (std::size_t index = 0; index + 1 < points.size(); ++index)
        points[index] = points[index] + (points[index + 1] - points[index]) * (1.0 * step / steps);
    ring.push_back(points.front());
  }
}

/// Each segment is a float for its kind, and then its points. A move has the kind 0, and a curve its number of points.
std::vector<Ring> shapeOf(const Block& roi, u64 floats) {
  constexpr float close = 4;
  std::vector<Ring> rings;
  for (u64 offset = roiHeaderBytes; offset < roiHeaderBytes + 4 * floats;) {
    const auto kind = roi.at<float>(offset);
    offset += 4;
    const bool hasPoints = kind >= 0 && kind < close;
    if (!hasPoints) continue;
    Ring points;
    for (; std::ssize(points) < greater(1, static_cast<int>(kind)); offset += 8)
      points.push_back(floatPointAt(roi, offset, offset + 4));
    if (kind == 0 || rings.empty())
      rings.push_back(points);
    else
      addCurve(rings.back(), points);
  }
  return rings;
}

std::vector<Ring> ringsOf(const Block& roi) {
  constexpr unsigned subPixelOption = 128;
  constexpr int textSubtype = 1;
  const int type = roi.at<u8>(6);
  const bool subPixel = (roi.at<u16>(50) & subPixelOption) != 0 && roi.at<u16>(4) >= 222;
  Point low{1.0 * coordinateAt(roi, 10), 1.0 * coordinateAt(roi, 8)};
  Point high{1.0 * coordinateAt(roi, 14), 1.0 * coordinateAt(roi, 12)};
  if (roi.at<u32>(36) > 0) return shapeOf(roi, roi.at<u32>(36));
  if (type == Polygon || type == Freehand || type == Traced) return {polygonOf(roi, low, subPixel)};
  if ((type != Rectangle && type != Oval) || roi.at<u16>(48) == textSubtype) return {};
  if (subPixel) {
    low = floatPointAt(roi, 18, 22);
    high = low + floatPointAt(roi, 26, 30);
  }
  const Point half = (high - low) * 0.5;
  const double rounding = roi.at<u16>(54) / 2.0;
  return {roundedBox(low, high, type == Oval ? half : Point{lesser(rounding, half.x), lesser(rounding, half.y)})};
}

/// The first of `count` pixels whose centre lies beyond `place`.
int pixelBeyond(double place, int count) {
  return static_cast<int>(clamped<double>(std::floor(place + 0.5), 0, count));
}

}  // namespace

Roi decodeRoi(const BinaryFile& file, std::string bytes) {
  if (!bytes.starts_with("Iout")) file.fail("it holds something that is no ImageJ ROI");
  const Block block(file, std::move(bytes), true);
  Roi roi{ringsOf(block), block.at<std::int32_t>(56)};
  if (const u64 second = block.at<u32>(60); second > 0) {
    roi.slice = block.at<std::int32_t>(second + 8);
    roi.frame = block.at<std::int32_t>(second + 12);
  }
  constexpr double farthest = 1e7;
  for (const Ring& ring : roi.rings)
    for (const Point point : ring)
      if (!(point.length() < farthest)) file.fail("a ROI has a point far outside any frame");
  return roi;
}

bool fillRoi(const Roi& roi, float label, View<float> frame) {
  std::map<int, std::vector<double>> crossingsByRow;
  for (const Ring& ring : roi.rings)
    for (std::size_t index = 0; index < ring.size(); ++index) {
      const Point from = ring[index];
      const Point to = ring[(index + 1) % ring.size()];
      const int end = pixelBeyond(greater(from.y, to.y), frame.size.height);
      for (int y = pixelBeyond(lesser(from.y, to.y), frame.size.height); y < end; ++y)
        crossingsByRow[y].push_back(from.x + (y + 0.5 - from.y) * (to.x - from.x) / (to.y - from.y));
    }
  bool overlaps = false;
  for (auto& [y, crossings] : crossingsByRow) {
    std::ranges::sort(crossings);
    for (std::size_t index = 0; index + 1 < crossings.size(); index += 2) {
      const std::span run(frame.row(y) + pixelBeyond(crossings[index], frame.size.width),
                          frame.row(y) + pixelBeyond(crossings[index + 1], frame.size.width));
      overlaps = overlaps || std::ranges::any_of(run, [](float old) { return old != 0; });
      std::ranges::fill(run, label);
    }
  }
  return overlaps;
}

}  // namespace cellreel
