#include "core/methods/markup/cell_edits.hpp"

#include <algorithm>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

std::vector<cv::Point> pixelsOf(const std::vector<Point>& points, const Section& section) {
  std::vector<cv::Point> pixels;
  pixels.reserve(points.size());
  for (const Point point : points)
    pixels.emplace_back(cvRound(section.flatten(point).x), cvRound(section.flatten(point).y));
  return pixels;
}

/// Lets `draw` change the picture of a section.
void drawOn(const Frame& labels, const Section& section, const std::function<void(cv::Mat&)>& draw) {
  const Size size = section.size();
  cv::Mat picture =
      section.across == Axis::Z ? matOf(labels.slice(section.index)) : cv::Mat(size.height, size.width, CV_32S, -1);
  draw(picture);
  if (section.across == Axis::Z) return;
  const bool acrossY = section.across == Axis::Y;
  for (int z = 0; z < labels.depth(); ++z)
    for (int step = 0; step < (acrossY ? labels.width() : labels.height()); ++step) {
      const auto [x, y] = acrossY ? std::pair(step, section.index) : std::pair(section.index, step);
      const Point flat = section.flatten({1.0 * x, 1.0 * y, 1.0 * z * labels.size().zStep});
      const int drawn =
          picture.at<int>(clamped(cvRound(flat.y), 0, size.height - 1), clamped(cvRound(flat.x), 0, size.width - 1));
      if (drawn >= 0) labels.view<u32>()(x, y, z) = drawn;
    }
}

/// An outline's corners by section. With a radius, it narrows to either side as a ball does.
std::map<int, std::vector<Point>> ringsOf(const Edit& edit, Size volume) {
  const Axis across = edit.across.value_or(Axis::Z);
  std::map<int, std::vector<Point>> rings;
  for (const Point corner : edit.points) rings[Section::through(corner, across, volume).index].push_back(corner);
  if (edit.radius == 0 || !volume.isVolume()) return rings;
  const Section drawn = Section::through(edit.points.front(), across, volume);
  Point middle;
  for (const Point corner : edit.points) middle = middle + corner * (1.0 / static_cast<double>(edit.points.size()));
  for (int index = 0; index < drawn.count(); ++index)
    if (const double share = (index - drawn.index) * (across == Axis::Z ? volume.zStep : 1.0) / edit.radius;
        std::abs(share) < 1 && !rings.contains(index))
      for (const Point corner : edit.points)
        rings[index].push_back(middle + (corner - middle) * std::sqrt(1 - share * share));
  return rings;
}

Frame copyOf(const Frame& frame) {
  Frame copy = Frame::onHost(frame.size(), frame.type());
  std::memcpy(copy.data(), frame.data(), frame.bytes());
  return copy;
}

/// The pixels of the frame within `margin` of the points' box.
CellEditor::Box boxAround(const std::vector<Point>& points, double margin, Size frame) {
  const auto [low, high] = boundsOf(points);
  const auto within = [](double place, int side) { return static_cast<int>(clamped<double>(place, 0, side - 1)); };
  const auto [first, last] = std::ranges::minmax(points, {}, &Point::z);
  const auto firstRowAt = [&](double z) { return within(z / frame.zStep, frame.depth) * frame.height; };
  return {within(low.x - margin, frame.width), firstRowAt(first.z - margin) + within(low.y - margin, frame.height),
          within(high.x + margin + 1, frame.width),
          firstRowAt(last.z + margin + frame.zStep) + within(high.y + margin + 1, frame.height)};
}

cv::Mat pixelsIn(const Frame& labels, const CellEditor::Box& box) {
  return matOf(labels)(cv::Range(box.top, box.bottom + 1), cv::Range(box.left, box.right + 1));
}

}  // namespace

std::optional<std::pair<int, int>> pixelAt(Point point, Size size) {
  const auto [x, y, z] = std::array{cvRound(point.x), cvRound(point.y), cvRound(point.z / size.zStep)};
  return size.contains(x, y, z) ? std::optional(std::pair(x, z * size.height + y)) : std::nullopt;
}

CellEditor::CellEditor(Frame labels, u32 room) : labels_(std::move(labels)) {
  const auto view = labels_.view<const u32>();
  for (int y = 0; y < view.size.rows(); ++y) {
    const u32* row = view.row(y);
    for (int x = 0, end = 0; x < view.size.width; x = end) {
      while (end < view.size.width && row[end] == row[x]) ++end;
      if (row[x] != 0) boxes_[row[x]].include({x, y, end - 1, y});
    }
  }
  if (room > 0) leastNew_ = unusedLabel() - 1 + room;
}

u32 CellEditor::labelUnder(Point point) const {
  const auto pixel = pixelAt(point, labels_.size());
  return pixel ? labels_.view<u32>()(pixel->first, pixel->second) : 0;
}

u32 CellEditor::unusedLabel() {
  for (; !boxes_.empty(); boxes_.erase(std::prev(boxes_.end()))) {
    const auto& [label, box] = *boxes_.rbegin();
    if (cv::countNonZero(pixelsIn(labels_, box) == label) > 0) return greater(leastNew_, label + 1);
  }
  return leastNew_;
}

void CellEditor::relabel(u32 from, u32 to) {
  const Box box = boxes_.extract(from).mapped();
  cv::Mat pixels = pixelsIn(labels_, box);
  pixels.setTo(static_cast<double>(to), pixels == from);
  if (to != 0) boxes_[to].include(box);
}

bool CellEditor::relabelAll(const std::vector<Point>& points, u32 label) {
  std::set<u32> chosen;
  for (const Point point : points) chosen.insert(labelUnder(point));
  if (chosen.contains(0)) return false;
  for (const u32 old : chosen) relabel(old, label);
  return true;
}

/// Cuts the cell that most of the line lies on, along the whole of that line and through all sections.
bool CellEditor::split(Point from, Point to, Axis across) {
  std::map<u32, int> crossed;
  const int steps = static_cast<int>((to - from).length()) + 1;
  for (int step = 0; step <= steps; ++step)
    ++crossed[labelUnder(from + (to - from) * (static_cast<double>(step) / steps))];
  crossed.erase(0);
  if (crossed.empty()) return false;
  const u32 cell = std::ranges::max_element(crossed, {}, &std::pair<const u32, int>::second)->first;

  const Section section{labels_.size(), across};
  const Point way = section.flatten(to) - section.flatten(from);
  const auto sideOf = [&](int x, int row) {
    const Point place{1.0 * x, 1.0 * (row % labels_.height()),
                      1.0 * labels_.size().sliceOfRow(row) * labels_.size().zStep};
    return Point{-way.y, way.x}.dot(section.flatten(place) - section.flatten(from)) > 0 ? 1 : 0;
  };
  const auto view = labels_.view<u32>();
  const Box box = boxes_.at(cell);
  std::array<std::vector<u32*>, 2> sides;
  for (int y = box.top; y <= box.bottom; ++y)
    for (int x = box.left; x <= box.right; ++x)
      if (view(x, y) == cell) sides.at(sideOf(x, y)).push_back(&view(x, y));
  if (sides[0].empty() || sides[1].empty()) return false;
  const u32 unused = unusedLabel();
  for (u32* pixel : sides[1]) *pixel = unused;
  boxes_[unused] = box;
  return true;
}

/// A painted loop is filled. The eraser's is not, since it goes around a cell to trim it.
void CellEditor::paint(const Edit& edit, u32 label) {
  const Section section = Section::through(edit.points.front(), edit.across.value_or(Axis::Z), labels_.size());
  const std::vector<cv::Point> stroke = pixelsOf(edit.points, section);
  drawOn(labels_, section, [&](cv::Mat& pixels) {
    for (std::size_t index = 0; index < stroke.size(); ++index)
      cv::line(pixels, stroke[index - lesser<std::size_t>(index, 1)], stroke[index], static_cast<double>(label),
               greater(1, cvRound(2 * edit.radius)));
    if (label != 0 && (edit.points.back() - edit.points.front()).length() <= 2 * edit.radius + 2)
      cv::fillPoly(pixels, std::vector<std::vector<cv::Point>>{stroke}, static_cast<double>(label));
  });
  if (label != 0) boxes_[label].include(boxAround(edit.points, edit.radius + 2, labels_.size()));
}

/// The new cell replaces those that it mostly covers, and takes its pixels from the others.
void CellEditor::outline(const Edit& edit) {
  const u32 unused = unusedLabel();
  const Box box = boxAround(edit.points, edit.radius + 1, labels_.size());
  const cv::Mat before = pixelsIn(labels_, box).clone();
  for (const auto& [index, ring] : ringsOf(edit, labels_.size())) {
    const Section section{labels_.size(), edit.across.value_or(Axis::Z), index};
    const std::vector<std::vector<cv::Point>> corners{pixelsOf(ring, section)};
    drawOn(labels_, section, [&](cv::Mat& pixels) { cv::fillPoly(pixels, corners, static_cast<double>(unused)); });
  }
  boxes_[unused] = box;

  const cv::Mat after = pixelsIn(labels_, box);
  std::map<u32, int> covered;
  for (int y = 0; y < before.rows; ++y)
    for (int x = 0; x < before.cols; ++x)
      if (const u32 label = before.ptr<u32>(y)[x]; label != 0 && after.ptr<u32>(y)[x] == unused) ++covered[label];
  for (const auto& [old, count] : covered)
    if (count > cv::countNonZero(pixelsIn(labels_, boxes_.at(old)) == old)) relabel(old, 0);
}

bool CellEditor::apply(const Edit& edit) {
  if (edit.isDrawn() && edit.across.has_value() != labels_.isVolume()) return false;
  const u32 first = labelUnder(edit.points.front());
  if (edit.kind == EditKind::Delete) return relabelAll(edit.points, 0);
  if (edit.kind == EditKind::Merge) return relabelAll(edit.points, first);
  if (edit.kind == EditKind::Split)
    return split(edit.points.front(), edit.points.back(), edit.across.value_or(Axis::Z));
  // A stroke that starts on a cell adds to it, and any other makes a new one.
  if (edit.kind == EditKind::Paint) paint(edit, first != 0 ? first : unusedLabel());
  if (edit.kind == EditKind::Erase) paint(edit, 0);
  if (edit.kind == EditKind::Outline) outline(edit);
  return true;
}

std::vector<Point> cornersOf(const Frame& labels, u32 label) {
  std::vector<Point> corners;
  for (int z = 0; z < labels.depth(); ++z) {
    std::vector<std::vector<cv::Point>> pieces;
    cv::findContours(matOf(labels.slice(z)) == label, pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    if (pieces.empty()) continue;
    for (const cv::Point corner :
         std::ranges::max(pieces, {}, [](const auto& piece) { return cv::contourArea(piece); }))
      corners.push_back({1.0 * corner.x, 1.0 * corner.y, 1.0 * z * labels.size().zStep});
  }
  return corners;
}

DrawnCells drawnCellsOf(const Frame& found, const std::vector<Edit>& edits) {
  DrawnCells drawn{copyOf(found), Frame::onHost(found.size(), PixelType::U8)};
  std::ranges::fill(drawn.deleted.values<u8>(), 0);
  std::set<u32> touched;
  CellEditor editor(drawn.labels);
  for (const Edit& edit : edits) {
    const Frame before = copyOf(drawn.labels);
    editor.apply(edit);
    for (std::size_t pixel = 0; pixel < found.size().pixels(); ++pixel) {
      const u32 old = before.data<u32>()[pixel];
      const u32 now = drawn.labels.data<u32>()[pixel];
      if (old == now) continue;
      touched.insert(now);
      if (edit.kind == EditKind::Split || edit.kind == EditKind::Erase) touched.insert(old);
      // Taking back a cell that one has drawn oneself says nothing about the picture.
      if (edit.removes() && found.data<u32>()[pixel] == old) drawn.deleted.data<u8>()[pixel] = maskOn;
    }
  }
  std::ranges::replace_if(
      drawn.labels.values<u32>(), [&](u32 label) { return label != 0 && !touched.contains(label); }, 0);
  return drawn;
}

}  // namespace cellreel
