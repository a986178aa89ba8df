#include "core/methods/markup/cell_edits.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <opencv2/imgproc.hpp>

namespace cellreel {
namespace {

u32 labelUnder(const Frame& labels, Point point) {
  const auto pixel = pixelAt(point, labels.size());
  return pixel ? labels.view<u32>()(pixel->first, pixel->second) : 0;
}

cv::Mat labelMatOf(const Frame& labels) {
  return {labels.height(), labels.width(), CV_32S, labels.data()};
}

std::vector<cv::Point> pixelsOf(const std::vector<Point>& points) {
  std::vector<cv::Point> pixels;
  pixels.reserve(points.size());
  for (const auto [x, y] : points) pixels.emplace_back(cvRound(x), cvRound(y));
  return pixels;
}

Frame copyOf(const Frame& frame) {
  Frame copy = Frame::onHost(frame.size(), frame.type());
  std::memcpy(copy.data(), frame.data(), frame.bytes());
  return copy;
}

bool giveAllTheLabel(const Edit& edit, const Frame& labels, u32 label) {
  std::set<u32> chosen;
  for (const Point point : edit.points) chosen.insert(labelUnder(labels, point));
  if (chosen.contains(0)) return false;
  std::ranges::replace_if(labels.values<u32>(), [&](u32 old) { return old != 0 && chosen.contains(old); }, label);
  return true;
}

/// Cuts the cell that most of the line lies on, along the whole of that line.
bool splitCell(Point from, Point to, const Frame& labels, u32 unused) {
  std::map<u32, int> crossed;
  const int steps = static_cast<int>((to - from).length()) + 1;
  for (int step = 0; step <= steps; ++step)
    ++crossed[labelUnder(labels, from + (to - from) * (static_cast<double>(step) / steps))];
  crossed.erase(0);
  if (crossed.empty()) return false;
  const u32 cell = std::ranges::max_element(crossed, {}, &std::pair<const u32, int>::second)->first;

  const Point normal{from.y - to.y, to.x - from.x};
  const auto view = labels.view<u32>();
  std::array<std::vector<u32*>, 2> sides;
  for (int y = 0; y < view.size.height; ++y)
    for (int x = 0; x < view.size.width; ++x)
      if (view(x, y) == cell) sides.at(normal.dot(Point{1.0 * x, 1.0 * y} - from) > 0 ? 1 : 0).push_back(&view(x, y));
  if (sides[0].empty() || sides[1].empty()) return false;
  for (u32* pixel : sides[1]) *pixel = unused;
  return true;
}

/// A stroke that starts on a cell adds to it, and any other makes a new one. A loop is filled.
void paintCell(const Edit& edit, const Frame& labels, u32 unused) {
  const u32 own = labelUnder(labels, edit.points.front());
  const auto label = static_cast<double>(own != 0 ? own : unused);
  cv::Mat pixels = labelMatOf(labels);
  const std::vector<cv::Point> stroke = pixelsOf(edit.points);
  for (std::size_t index = 0; index < stroke.size(); ++index)
    cv::line(pixels, stroke[index - lesser<std::size_t>(index, 1)], stroke[index], label,
             greater(1, cvRound(2 * edit.radius)));
  if ((edit.points.back() - edit.points.front()).length() <= 2 * edit.radius + 2)
    cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{stroke}, label);
}

/// The new cell replaces those that it mostly covers, and takes its pixels from the others.
void outlineCell(const Edit& edit, const Frame& labels, u32 unused) {
  const Frame before = copyOf(labels);
  cv::Mat pixels = labelMatOf(labels);
  cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{pixelsOf(edit.points)}, static_cast<double>(unused));
  std::map<u32, int> coveredLessLeft;
  for (std::size_t pixel = 0; pixel < labels.size().pixels(); ++pixel)
    if (const u32 old = before.data<u32>()[pixel]; old != 0)
      coveredLessLeft[old] += labels.data<u32>()[pixel] == unused ? 1 : -1;
  std::erase_if(coveredLessLeft, [](const auto& entry) { return entry.second <= 0; });
  std::ranges::replace_if(labels.values<u32>(), [&](u32 label) { return coveredLessLeft.contains(label); }, 0);
}

}  // namespace

std::optional<std::pair<int, int>> pixelAt(Point point, Size size) {
  const std::pair pixel(cvRound(point.x), cvRound(point.y));
  return size.contains(pixel.first, pixel.second) ? std::optional(pixel) : std::nullopt;
}

bool applyCellEdit(const Edit& edit, const Frame& labels, u32 leastNew) {
  if (edit.kind == EditKind::Delete) return giveAllTheLabel(edit, labels, 0);
  if (edit.kind == EditKind::Merge) return giveAllTheLabel(edit, labels, labelUnder(labels, edit.points.front()));
  const u32 unused = greater(leastNew, std::ranges::max(labels.values<u32>()) + 1);
  if (edit.kind == EditKind::Split) return splitCell(edit.points.front(), edit.points.back(), labels, unused);
  (edit.kind == EditKind::Paint ? paintCell : outlineCell)(edit, labels, unused);
  return true;
}

std::vector<Point> cornersOf(const Frame& labels, u32 label) {
  std::vector<std::vector<cv::Point>> pieces;
  cv::findContours(labelMatOf(labels) == label, pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  std::vector<Point> corners;
  if (pieces.empty()) return corners;
  for (const cv::Point corner : std::ranges::max(pieces, {}, [](const auto& piece) { return cv::contourArea(piece); }))
    corners.push_back({1.0 * corner.x, 1.0 * corner.y});
  return corners;
}

DrawnCells drawnCellsOf(const Frame& found, const std::vector<Edit>& edits) {
  DrawnCells drawn{copyOf(found), Frame::onHost(found.size(), PixelType::U8)};
  std::ranges::fill(drawn.deleted.values<u8>(), 0);
  std::set<u32> touched;
  for (const Edit& edit : edits) {
    const Frame before = copyOf(drawn.labels);
    applyCellEdit(edit, drawn.labels);
    for (std::size_t pixel = 0; pixel < found.size().pixels(); ++pixel) {
      const u32 old = before.data<u32>()[pixel];
      const u32 now = drawn.labels.data<u32>()[pixel];
      if (old == now) continue;
      touched.insert(now);
      if (edit.kind == EditKind::Split) touched.insert(old);
      // Taking back a cell that one has drawn oneself says nothing about the picture.
      if (edit.kind == EditKind::Delete && found.data<u32>()[pixel] == old) drawn.deleted.data<u8>()[pixel] = maskOn;
    }
  }
  std::ranges::replace_if(
      drawn.labels.values<u32>(), [&](u32 label) { return label != 0 && !touched.contains(label); }, 0);
  return drawn;
}

}  // namespace cellreel
