#include "core/formats/roi/shape_files.hpp"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>

#include "core/base/text.hpp"
#include "core/formats/roi/roi_archive.hpp"

namespace cellreel {
namespace {

/// Each further ring hangs on a bridge that is walked both ways, and so encloses nothing.
Shape polygonAround(const std::vector<std::vector<Point>>& rings) {
  Shape polygon{.kind = ShapeKind::Polygon};
  for (const std::vector<Point>& ring : rings) {
    if (ring.empty()) continue;
    for (const Point corner : ring) polygon.points.push_back(corner - roiAreaOffset);
    if (rings.size() > 1)
      polygon.points.insert(polygon.points.end(), {ring.front() - roiAreaOffset, polygon.points[0]});
  }
  return polygon;
}

bool isWhole(const Shape& shape) {
  if (shape.kind == ShapeKind::Polygon) return shape.points.size() >= 3;
  return shape.kind == ShapeKind::Point || shape.points.size() >= 2;
}

RoiType roiTypeOf(const Shape& shape) {
  if (shape.kind == ShapeKind::Line && shape.points.size() > 2) return RoiType::Polyline;
  constexpr std::array types{RoiType::Rectangle, RoiType::Oval, RoiType::Polygon, RoiType::Line, RoiType::Points};
  return types.at(static_cast<std::size_t>(shape.kind));
}

void putFloats(std::string& roi, std::size_t offset, std::initializer_list<double> values) {
  for (const double value : values) putBigEndian(roi, std::exchange(offset, offset + 4), static_cast<float>(value));
}

std::string encodeShape(const Shape& shape) {
  std::vector<Point> points = shape.points;
  for (Point& point : points) point = shape.hasArea() ? point + roiAreaOffset : point;
  const auto [low, high] = boundsOf(points);
  const Point origin{std::floor(low.x), std::floor(low.y)};
  const RoiType type = roiTypeOf(shape);
  std::string roi = roiHeader(type, static_cast<int>(origin.x), static_cast<int>(origin.y),
                              static_cast<int>(std::ceil(high.x)), static_cast<int>(std::ceil(high.y)));
  putBigEndian(roi, 50, static_cast<u16>(roiSubPixelOption));
  if (shape.width > 1) putBigEndian(roi, 34, static_cast<u16>(shape.width));

  if (type == RoiType::Rectangle || type == RoiType::Oval) {
    putFloats(roi, 18, {low.x, low.y, high.x - low.x, high.y - low.y});
  } else if (type == RoiType::Line) {
    putFloats(roi, 18, {points[0].x, points[0].y, points[1].x, points[1].y});
  } else {
    if (points.size() > UINT16_MAX)
      putBigEndian(roi, 18, static_cast<u32>(points.size()));
    else
      putBigEndian(roi, 16, static_cast<u16>(points.size()));
    for (const auto axis : {&Point::x, &Point::y})
      for (const Point& point : points) putBigEndian(roi, roi.size(), static_cast<u16>(point.*axis - origin.*axis));
    for (const auto axis : {&Point::x, &Point::y})
      for (const Point& point : points) putFloats(roi, roi.size(), {point.*axis});
  }

  const std::size_t second = roi.size();
  const std::u16string name = boost::locale::conv::utf_to_utf<char16_t>(shape.name);
  putBigEndian(roi, 60, static_cast<u32>(second));
  roi.resize(second + roiHeaderBytes);
  putBigEndian(roi, second + 16, static_cast<u32>(roi.size()));
  putBigEndian(roi, second + 20, static_cast<u32>(name.size()));
  for (const char16_t letter : name) putBigEndian(roi, roi.size(), letter);
  return roi;
}

}  // namespace

std::vector<Shape> readShapes(const Path& path) {
  const BinaryFile file(path);
  std::vector<Shape> shapes;
  readRois(file, [&](const std::string& entry, Roi roi) {
    if (roi.shapes.empty()) roi.shapes = {polygonAround(roi.rings)};
    const std::string name = roi.name.empty() ? validUtf8(entry) : roi.name;
    for (int number = 1; Shape & shape : roi.shapes) {
      shape.name = roi.shapes.size() > 1 ? fmt::format("{} {}", name, number++) : name;
      if (isWhole(shape)) shapes.push_back(std::move(shape));
    }
    if (shapes.size() > mostShapes)
      file.fail(fmt::format("it holds more than {} ROIs. Lay it over the movie as labels instead", mostShapes));
  });
  if (shapes.empty()) file.fail("it holds no ImageJ ROI that is an area, a line or a point");
  return shapes;
}

void writeShapes(const std::vector<Shape>& shapes, const Path& path) {
  RoiArchive archive(path, true);
  std::set<std::string> entries;
  for (const Shape& shape : shapes) {
    // ImageJ lists a ROI by its entry, whose name must name no folder and must not repeat.
    std::string entry = replaced(replaced(shape.name, "/", "_"), "\\", "_");
    while (!entries.insert(entry).second) entry += "_";
    archive.add(entry + ".roi", encodeShape(shape));
  }
  archive.commit();
}

}  // namespace cellreel
