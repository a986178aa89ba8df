#include "core/methods/learning/example.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

/// A mask or labels, by the nearest pixel.
Frame atScale(const Frame& frame, double scale) {
  Frame result = Frame::onHost(workingSizeOf(frame.size(), scale), frame.type());
  visitPixelType(frame.type(), [&]<class T>(T) {
    for (int y = 0; y < result.height(); ++y)
      for (int x = 0; x < result.width(); ++x)
        result.view<T>()(x, y) =
            frame.view<T>().nearest(static_cast<int>((x + 0.5) / scale), static_cast<int>((y + 0.5) / scale));
  });
  return result;
}

Frame networkViewOf(Worker& worker, const Frame& host, double scale, double leastSpan) {
  if (!host) return {};
  const WorkingPlane working(worker, worker.upload(host), scale, leastSpan);
  return keptOnHost(worker, worker.run(op::ReadPlane{working.plane, workingSizeOf(host.size(), scale)}));
}

/// Of the pixels that lie at least half as deep as the deepest, the nearest to the centroid.
cv::Point middleOf(const cv::Mat& cell) {
  cv::Mat depth;
  cv::distanceTransform(cell, depth, cv::DIST_L2, 3);
  double deepest = 0;
  cv::minMaxLoc(depth, nullptr, &deepest);
  std::vector<cv::Point> deep;
  cv::findNonZero(depth >= deepest / 2, deep);
  const cv::Moments moments = cv::moments(cell, true);
  const cv::Point2d centroid(moments.m10 / moments.m00, moments.m01 / moments.m00);
  return std::ranges::min(deep, {}, [&](cv::Point point) { return cv::norm(cv::Point2d(point) - centroid); });
}

/// Heat that spreads from the middle, and leaks out at the rim (Stringer et al., 2021).
cv::Mat heatIn(const cv::Mat& cell, cv::Point middle) {
  cv::Mat heat = cv::Mat::zeros(cell.size(), CV_64F);
  const cv::Mat outside = cell == 0;
  const cv::Matx31d third(1.0 / 3, 1.0 / 3, 1.0 / 3);
  for (int round = 0; round < 2 * (cell.rows + cell.cols); ++round) {
    heat.at<double>(middle) += 1;
    cv::sepFilter2D(heat, heat, -1, third, third);
    heat.setTo(0, outside);
  }
  return heat;
}

}  // namespace

Exercise::Exercise(Worker& worker, const Example& example, double scale)
    : partial_(example.partial),
      cells_(networkViewOf(worker, example.picture.cells, scale, example.picture.leastSpan)),
      noise_(GreyLevels(worker, worker.upload(cells_)).noise),
      nuclei_(networkViewOf(worker, example.picture.nuclei, scale, 0)),
      labels_(atScale(example.labels, scale)),
      wrong_(example.wrong ? atScale(example.wrong, scale) : Frame()),
      hidden_(Frame::onHost(size(), PixelType::U8)),
      targets_(size().pixels(), {.weight = partial_ ? 0.F : 1.F}) {
  if (partial_) markSurroundings();
  aimAtMiddles();
}

void Exercise::markSurroundings() {
  // Just outside a drawn cell lies background or a neighbour. Farther out, an undrawn cell grows ever more likely.
  constexpr float sureReach = 3;
  constexpr float reach = 9;
  cv::Mat distances;
  cv::distanceTransform(matOf(labels_) == 0, distances, cv::DIST_L2, 5);
  const View<const float> distance{distances.ptr<float>(), size()};
  for (int y = 0; y < size().height; ++y)
    for (int x = 0; x < size().width; ++x)
      if (wrong_ && wrong_.view<u8>()(x, y) != 0)
        targets()(x, y) = {.weight = 1};
      else if (distance(x, y) < reach)
        targets()(x, y) = {0, distance.nearest(x + 1, y) - distance.nearest(x - 1, y),
                           distance.nearest(x, y + 1) - distance.nearest(x, y - 1),
                           distance(x, y) <= sureReach ? 1 : 0.3F};
}

void Exercise::aimAtMiddles() {
  std::map<u32, cv::Rect> boxes;
  for (int y = 0; y < size().height; ++y)
    for (int x = 0; x < size().width; ++x)
      if (const u32 label = labels_.view<u32>()(x, y); label != 0) {
        boxes[label] |= cv::Rect(x, y, 1, 1);
        targets()(x, y) = {};
      }
  // A label that is strewn over the frame is no cell, and stays unknown.
  std::erase_if(
      boxes, [](const auto& entry) { return greater(entry.second.width, entry.second.height) > 12 * workingDiameter; });

  const std::vector<std::pair<u32, cv::Rect>> cells(boxes.begin(), boxes.end());
  for (const auto& [label, box] : cells) middles_[label] = {};
  parallelFor(static_cast<int>(cells.size()), [&](int index) {
    const auto& [label, box] = cells[index];
    cv::Mat cell;
    cv::copyMakeBorder(matOf(labels_)(box) == label, cell, 1, 1, 1, 1, cv::BORDER_CONSTANT);
    const cv::Point middle = middleOf(cell);
    middles_.at(label) = {box.x + middle.x - 1.0, box.y + middle.y - 1.0};
    const cv::Mat_<double> heat = heatIn(cell, middle);
    for (int y = 1; y <= box.height; ++y)
      for (int x = 1; x <= box.width; ++x) {
        if (cell.at<u8>(y, x) == 0) continue;
        const Point rise{heat(y, x + 1) - heat(y, x - 1), heat(y + 1, x) - heat(y - 1, x)};
        const Point unit = rise * (1 / (std::hypot(rise.x, rise.y) + 1e-300));
        targets()(box.x + x - 1, box.y + y - 1) = {1, static_cast<float>(unit.x), static_cast<float>(unit.y), 1};
      }
  });
}

void Exercise::hide(const std::set<u32>& labels) {
  constexpr int reach = 9;
  const auto isHidden = [&](u32 label) { return label != 0 && labels.contains(label); };
  std::ranges::transform(labels_.values<u32>(), hidden_.data<u8>(), isHidden);
  cv::Mat hidden = matOf(hidden_);
  cv::dilate(hidden, hidden, cv::getStructuringElement(cv::MORPH_RECT, {2 * reach + 1, 2 * reach + 1}));
  for (std::size_t pixel = 0; pixel < size().pixels(); ++pixel)
    if (const u32 label = labels_.data<u32>()[pixel]; label != 0) hidden_.data<u8>()[pixel] = isHidden(label) ? 1 : 0;

  places_.clear();
  for (const auto& [label, middle] : middles_)
    if (!isHidden(label)) places_.push_back(middle);
  // Known background is practised too: all of it, or what was wrongly taken for cells.
  const int stride = partial_ ? 24 : 128;
  for (int y = lesser(stride, size().height) / 2; y < size().height; y += stride)
    for (int x = lesser(stride, size().width) / 2; x < size().width; x += stride)
      if (!partial_ || (wrong_ && wrong_.view<u8>()(x, y) != 0)) places_.push_back({1.0 * x, 1.0 * y});
}

op::Target Exercise::targetAt(int x, int y) const {
  if (!size().contains(x, y) || hidden_.view<u8>()(x, y) != 0) return {};
  return View<const op::Target>{targets_.data(), size()}(x, y);
}

}  // namespace cellreel
