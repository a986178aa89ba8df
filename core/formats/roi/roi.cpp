#include "core/formats/roi/roi.hpp"

#include <cmath>
#include <map>

#include "core/formats/zip_reader.hpp"

namespace cellreel {
namespace {

using Ring = std::vector<Point>;

/// ImageJ stores coordinates from -5000 to 60535 in 16 bits.
int coordinateAt(const Block& roi, u64 offset) {
  const int value = roi.at<std::int16_t>(offset);
  return value < -5000 ? value + 65536 : value;
}

Point floatPointAt(const Block& roi, u64 xOffset, u64 yOffset) {
  return {roi.at<float>(xOffset), roi.at<float>(yOffset)};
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

/// Sets its rings, and the shapes that stand for it.
void readGeometry(const Block& block, Roi& roi) {
  constexpr int textSubtype = 1;
  const auto type = static_cast<RoiType>(block.at<u8>(6));
  const bool subPixel = (block.at<u16>(50) & roiSubPixelOption) != 0 && block.at<u16>(4) >= 222;
  Point low{1.0 * coordinateAt(block, 10), 1.0 * coordinateAt(block, 8)};
  Point high{1.0 * coordinateAt(block, 14), 1.0 * coordinateAt(block, 12)};
  const int width = clamped<int>(block.at<u16>(34), 1, widestLine);
  if (block.at<u32>(36) > 0) {
    roi.rings = shapeOf(block, block.at<u32>(36));
  } else if (type == RoiType::Polygon || type == RoiType::Freehand || type == RoiType::Traced) {
    roi.rings = {polygonOf(block, low, subPixel)};
  } else if (type == RoiType::Line) {
    roi.shapes = {{ShapeKind::Line, {}, {floatPointAt(block, 18, 22), floatPointAt(block, 26, 30)}, width}};
  } else if (type == RoiType::Polyline || type == RoiType::Freeline) {
    roi.shapes = {{ShapeKind::Line, {}, polygonOf(block, low, subPixel), width}};
  } else if (type == RoiType::Points) {
    for (const Point point : polygonOf(block, low, subPixel)) roi.shapes.push_back({ShapeKind::Point, {}, {point}});
  } else if ((type == RoiType::Rectangle || type == RoiType::Oval) && block.at<u16>(48) != textSubtype) {
    if (subPixel) {
      low = floatPointAt(block, 18, 22);
      high = low + floatPointAt(block, 26, 30);
    }
    const bool oval = type == RoiType::Oval;
    const Point half = (high - low) * 0.5;
    const double rounding = block.at<u16>(54) / 2.0;
    roi.rings = {roundedBox(low, high, oval ? half : Point{lesser(rounding, half.x), lesser(rounding, half.y)})};
    if (oval || rounding == 0)
      roi.shapes = {
          {oval ? ShapeKind::Ellipse : ShapeKind::Rectangle, {}, {low - roiAreaOffset, high - roiAreaOffset}}};
  }
}

Roi decodeRoi(const BinaryFile& file, std::string bytes) {
  if (!bytes.starts_with("Iout")) file.fail("it holds something that is no ImageJ ROI");
  const Block block(file, std::move(bytes), true);
  Roi roi;
  readGeometry(block, roi);
  roi.position = block.at<std::int32_t>(56);
  if (const u64 second = block.at<u32>(60); second > 0) {
    roi.slice = block.at<std::int32_t>(second + 8);
    roi.frame = block.at<std::int32_t>(second + 12);
    const u64 name = second + 24 <= block.size() ? block.at<u32>(second + 16) : 0;
    if (name > 0 && name < block.size())
      roi.name = block.utf16(name, lesser<u64>(block.at<u32>(second + 20), (block.size() - name) / 2));
  }
  constexpr double farthest = 1e7;
  const auto requireNear = [&](const Ring& points) {
    for (const Point point : points)
      if (!(point.length() < farthest)) file.fail("a ROI has a point far outside any frame");
  };
  for (const Ring& ring : roi.rings) requireNear(ring);
  for (const Shape& shape : roi.shapes) requireNear(shape.points);
  return roi;
}

/// The first of `count` pixels whose centre lies beyond `place`.
int pixelBeyond(double place, int count) {
  return static_cast<int>(clamped<double>(std::floor(place + 0.5), 0, count));
}

}  // namespace

void readRois(const BinaryFile& file, const std::function<void(const std::string& entry, Roi)>& take) {
  constexpr std::size_t maxRoiSetBytes = std::size_t{512} << 20U;
  // macOS adds hidden twins of the files to the archives that it makes.
  const auto isRoi = [](const std::string& name) {
    return extensionOf(name) == ".roi" && !Path(name).filename().string().starts_with("._");
  };
  const auto decode = [&](const std::string& name, std::string bytes) {
    take(Path(name).stem().string(), decodeRoi(file, std::move(bytes)));
  };
  if (extensionOf(file.path()) == ".roi")
    decode(file.path().string(), file.bytes(0, file.size()));
  else
    readZipEntries(file.path(), maxRoiSetBytes, isRoi, decode);
}

std::vector<PixelRun> runsInside(const std::vector<Ring>& rings, Size frame) {
  std::map<int, std::vector<double>> crossingsByRow;
  for (const Ring& ring : rings)
    for (std::size_t index = 0; index < ring.size(); ++index) {
      const Point from = ring[index];
      const Point to = ring[(index + 1) % ring.size()];
      const int end = pixelBeyond(greater(from.y, to.y), frame.height);
      for (int y = pixelBeyond(lesser(from.y, to.y), frame.height); y < end; ++y)
        crossingsByRow[y].push_back(from.x + (y + 0.5 - from.y) * (to.x - from.x) / (to.y - from.y));
    }
  std::vector<PixelRun> runs;
  for (auto& [y, crossings] : crossingsByRow) {
    std::ranges::sort(crossings);
    for (std::size_t index = 0; index + 1 < crossings.size(); index += 2)
      runs.push_back({y, pixelBeyond(crossings[index], frame.width), pixelBeyond(crossings[index + 1], frame.width)});
  }
  return runs;
}

bool fillRoi(const Roi& roi, float label, View<float> frame) {
  bool overlaps = false;
  for (const auto [y, first, end] : runsInside(roi.rings, frame.size)) {
    const std::span run(frame.row(y) + first, frame.row(y) + end);
    overlaps = overlaps || std::ranges::any_of(run, [](float old) { return old != 0; });
    std::ranges::fill(run, label);
  }
  return overlaps;
}

}  // namespace cellreel
