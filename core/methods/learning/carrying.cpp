#include "core/methods/learning/carrying.hpp"

#include <opencv2/imgproc.hpp>

#include "core/methods/learning/label_boxes.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

cv::Rect widenedBy(cv::Rect box, int margin) {
  return box - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
}

/// Smoothed, so that noise does not spoil a match, and around 0, so that a camera's offset costs no precision.
cv::Mat patchToMatch(const Frame& frame, cv::Rect box, double sigma) {
  cv::Mat patch;
  matOf(frame)(box).convertTo(patch, CV_32F);
  patch -= cv::mean(patch);
  cv::GaussianBlur(patch, patch, {}, sigma);
  return patch;
}

/// Of the plane that fits the masked pixels best.
cv::Point2d slopeIn(const cv::Mat_<float>& patch, const cv::Mat_<u8>& mask) {
  cv::Matx33d products;
  cv::Vec3d sums;
  for (int y = 0; y < patch.rows; ++y)
    for (int x = 0; x < patch.cols; ++x) {
      if (mask(y, x) == 0) continue;
      const cv::Vec3d place(x, y, 1);
      products += place * place.t();
      sums += place * patch(y, x);
    }
  const cv::Vec3d plane = products.solve(sums, cv::DECOMP_SVD);
  return {plane[0], plane[1]};
}

void removeSlope(cv::Mat_<float> patch, cv::Point2d slope) {
  for (int y = 0; y < patch.rows; ++y)
    for (int x = 0; x < patch.cols; ++x) patch(y, x) -= static_cast<float>(slope.x * x + slope.y * y);
}

/// By the correlation of the cell and a thin rim, since its neighbours may move otherwise.
std::optional<cv::Point> shiftOfCell(const Example& drawn, u32 label, cv::Rect box, const Frame& other) {
  constexpr double leastCorrelation = 0.85;
  constexpr int widestCarried = 400;
  const cv::Rect frame(0, 0, other.width(), other.height());
  const int width = greater(box.width, box.height);
  // More of a cell that the frame cuts may come into view, and its outline would then be wrong.
  if (width > widestCarried || (widenedBy(box, 1) & frame) != widenedBy(box, 1)) return {};

  const int rim = greater(2, width / 6);
  const cv::Rect own = widenedBy(box, rim) & frame;
  const cv::Rect searched = widenedBy(own, width) & frame;
  cv::Mat distances;
  cv::distanceTransform(matOf(drawn.labels)(own) != label, distances, cv::DIST_L2, 3);
  const cv::Mat mask = distances <= rim;
  const double sigma = greater(1.0, width / 24.0);
  const cv::Mat cell = patchToMatch(drawn.picture.cells, searched, sigma)(own - searched.tl()).clone();
  const cv::Mat field = patchToMatch(other, searched, sigma);
  // Uneven light would match itself, whatever has become of the cell, and would pull the match toward its bright side.
  const cv::Point2d slope = slopeIn(cell, mask);
  removeSlope(cell, slope);
  removeSlope(field, slope);

  cv::Mat scores;
  cv::matchTemplate(field, cell, scores, cv::TM_CCOEFF_NORMED, mask);
  // A flat patch divides by zero.
  cv::patchNaNs(scores);
  scores.setTo(0, scores > 1.01);
  double best = 0;
  cv::Point place;
  cv::minMaxLoc(scores, nullptr, &best, nullptr, &place);
  // At the end of the search, the true place may lie beyond.
  const bool isPeak = widenedBy({{}, scores.size()}, -1).contains(place);
  if (best < leastCorrelation || !isPeak) return {};
  return searched.tl() + place - own.tl();
}

}  // namespace

std::optional<Example> carriedTo(const CellPicture& other, const Example& drawn) {
  Example carried{other, Frame::onHost(drawn.labels.size(), PixelType::U32)};
  std::ranges::fill(carried.labels.values<u32>(), 0);
  bool any = false;
  for (const auto& [label, box] : boxesOfLabels(drawn.labels)) {
    const auto shift = shiftOfCell(drawn, label, box, other.cells);
    if (!shift) continue;
    const cv::Mat cell = matOf(drawn.labels)(box) == label;
    cv::Mat there = matOf(carried.labels)(box + *shift);
    const cv::Mat vacant = cell & (there == 0);
    // Two cells that look alike may both have matched one.
    if (cv::countNonZero(vacant) < 0.9 * cv::countNonZero(cell)) continue;
    there.setTo(label, vacant);
    any = true;
  }
  return any ? std::optional(carried) : std::nullopt;
}

}  // namespace cellreel
