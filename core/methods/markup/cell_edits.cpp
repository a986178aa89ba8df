#include "core/methods/markup/cell_edits.hpp"

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

namespace cellreel {
namespace {

u32 labelUnder(const Frame& labels, Point point) {
  const auto pixel = pixelAt(point, labels.size());
  return pixel ? labels.view<u32>()(pixel->first, pixel->second) : 0;
}

u32 unusedLabel(const Frame& labels) {
  return std::ranges::max(labels.values<u32>()) + 1;
}

bool giveAllTheLabel(const Edit& edit, const Frame& labels, u32 label) {
  std::set<u32> chosen;
  for (const Point point : edit.points) chosen.insert(labelUnder(labels, point));
  if (chosen.contains(0)) return false;
  std::ranges::replace_if(labels.values<u32>(), [&](u32 old) { return old != 0 && chosen.contains(old); }, label);
  return true;
}

/// Cuts the cell that most of the line lies on, along the whole of that line.
bool splitCell(Point from, Point to, const Frame& labels) {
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
  const u32 label = unusedLabel(labels);
  for (u32* pixel : sides[1]) *pixel = label;
  return true;
}

/// A stroke that starts on a cell adds to it, and any other makes a new one. A loop is filled.
void paintCell(const Edit& edit, const Frame& labels) {
  const u32 own = labelUnder(labels, edit.points.front());
  const auto label = static_cast<double>(own != 0 ? own : unusedLabel(labels));
  cv::Mat pixels(labels.height(), labels.width(), CV_32S, labels.data());
  std::vector<cv::Point> stroke;
  stroke.reserve(edit.points.size());
  for (const auto [x, y] : edit.points) stroke.emplace_back(cvRound(x), cvRound(y));
  for (std::size_t index = 0; index < stroke.size(); ++index)
    cv::line(pixels, stroke[index - lesser<std::size_t>(index, 1)], stroke[index], label,
             greater(1, cvRound(2 * edit.radius)));
  if ((edit.points.back() - edit.points.front()).length() <= 2 * edit.radius + 2)
    cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{stroke}, label);
}

}  // namespace

std::optional<std::pair<int, int>> pixelAt(Point point, Size size) {
  const std::pair pixel(cvRound(point.x), cvRound(point.y));
  return size.contains(pixel.first, pixel.second) ? std::optional(pixel) : std::nullopt;
}

bool applyCellEdit(const Edit& edit, const Frame& labels) {
  if (edit.kind == EditKind::Split) return splitCell(edit.points.front(), edit.points.back(), labels);
  if (edit.kind != EditKind::Paint)
    return giveAllTheLabel(edit, labels, edit.kind == EditKind::Merge ? labelUnder(labels, edit.points.front()) : 0);
  paintCell(edit, labels);
  return true;
}

}  // namespace cellreel
