#include "core/methods/inspection/frame_statistics.hpp"

#include <opencv2/imgproc.hpp>

#include "core/base/point.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

constexpr int thumbnailSide = 128;

using Floats = cv::Mat_<float>;

/// One of each `factor` rows, from `first` on.
cv::Mat rowsOf(const cv::Mat& pixels, int factor, int first) {
  return {pixels.rows / factor, pixels.cols, pixels.type(), pixels.data + first * pixels.step, factor * pixels.step};
}

Floats reduced(const cv::Mat& rows, int factor) {
  Floats small;
  cv::resize(rows.colRange(0, rows.cols / factor * factor), small, {rows.cols / factor, rows.rows}, 0, 0,
             cv::INTER_AREA);
  return small;
}

Floats withoutUnevenLight(const Floats& small, const cv::Mat& counted) {
  const auto blurred = [](const cv::Mat& sharp) {
    Floats soft;
    cv::blur(sharp, soft, {21, 21});
    return soft;
  };
  const Floats weights = counted / maskOn;
  return (small - blurred(small.mul(weights)) / (blurred(weights) + 1e-6)).mul(weights);
}

double rootOfMeanProduct(const Floats& a, const Floats& b) {
  return std::sqrt(greater(0.0, a.dot(b) / static_cast<double>(a.total())));
}

bool areCorrelated(const Floats& a, const Floats& b) {
  constexpr double leastErrors = 5;
  return a.dot(b) * std::sqrt(a.total()) > leastErrors * cv::norm(a) * cv::norm(b);
}

/// The mean level and the noise's variance in the darkest of the blocks that count.
std::pair<double, double> darkestOf(const Floats& levels, const Floats& variances, const cv::Mat& counted) {
  constexpr std::size_t oneIn = 20;
  std::vector<std::pair<float, float>> blocks;
  for (int y = 0; y < levels.rows; ++y)
    for (int x = 0; x < levels.cols; ++x)
      if (counted.at<u8>(y, x) != 0 && std::isfinite(levels(y, x))) blocks.emplace_back(levels(y, x), variances(y, x));
  const std::size_t count = blocks.size() / oneIn;
  if (count == 0) return {};
  // Many blocks may share a level, and their variance must not choose among them.
  std::ranges::nth_element(blocks, blocks.begin() + static_cast<std::ptrdiff_t>(count), {},
                           &std::pair<float, float>::first);
  Point sum;
  for (const auto& [level, variance] : std::span(blocks).first(count)) sum = sum + Point{level, variance};
  return {sum.x / static_cast<double>(count), sum.y / static_cast<double>(count)};
}

Floats signsOf(const Floats& values) {
  Floats signs;
  cv::subtract(values > 0, values < 0, signs, cv::noArray(), CV_32F);
  return signs;
}

}  // namespace

FrameStatistics::FrameStatistics(const Frame& frame, const Frame& shown)
    : factor_(greater(2, divideUp(greater(frame.width(), frame.height()), thumbnailSide))) {
  if (lesser(frame.width(), frame.height()) < 8 * factor_) return;
  const Floats upper = rowsOf(matOf(frame), factor_, 0);
  const Floats lower = rowsOf(matOf(frame), factor_, 1);
  const cv::Mat counted = shown ? rowsOf(matOf(shown), factor_, 0) & rowsOf(matOf(shown), factor_, 1)
                                : cv::Mat(upper.size(), CV_8U, cv::Scalar(maskOn));
  Floats values = Floats::zeros(upper.size());
  upper.copyTo(values, counted);
  pixels = Key::of({values.ptr<char>(), values.total() * sizeof(float)});
  brightness = cv::mean(upper, counted)[0];
  double highest = 0;
  cv::minMaxLoc(upper, nullptr, &highest, nullptr, nullptr, counted);
  // In dim frames, the highest few levels all hold many pixels.
  if (highest >= 200)
    saturatedShare = 1.0 * cv::countNonZero(values == highest) / greater(1, cv::countNonZero(counted));
  // A dark background may be clipped flat.
  const cv::Mat lit = (values > brightness) & (lower > brightness);
  fromCamera = 5 * cv::countNonZero((upper != lower) & lit) > cv::countNonZero(lit);

  const cv::Mat wholeBlocks = reduced(Floats(counted), factor_) > maskOn - 0.5;
  const Floats upperBlocks = reduced(upper, factor_);
  const Floats lowerBlocks = reduced(lower, factor_);
  const Floats apart = upper - lower;
  std::tie(background, backgroundVariance) =
      darkestOf((upperBlocks + lowerBlocks) / 2, reduced(apart.mul(apart), factor_) / 2, wholeBlocks);
  const Floats coarseUpper = withoutUnevenLight(upperBlocks, wholeBlocks);
  const Floats coarseLower = withoutUnevenLight(lowerBlocks, wholeBlocks);
  contrast = rootOfMeanProduct(coarseUpper, coarseLower);
  // A few cells show in the values. Hot pixels drown those, but not their signs.
  showsSomething = areCorrelated(coarseUpper, coarseLower) || areCorrelated(signsOf(coarseUpper), signsOf(coarseLower));
  thumbnail_ = Frame::onHost({coarseUpper.cols, coarseUpper.rows}, PixelType::F32);
  cv::GaussianBlur(coarseUpper + coarseLower, matOf(thumbnail_), {}, 0.7);

  const cv::Range left(0, upper.cols - 2);
  const cv::Range right(2, upper.cols);
  const auto stepsIn = [&](const Floats& rows) {
    Floats steps = Floats::zeros(rows.rows, left.size());
    cv::subtract(rows.colRange(right), rows.colRange(left), steps, counted.colRange(right) & counted.colRange(left));
    return steps;
  };
  sharpness = contrast > 0 ? rootOfMeanProduct(stepsIn(upper), stepsIn(lower)) / contrast : 0;
}

FrameStatistics::Shift FrameStatistics::shiftFrom(const FrameStatistics& earlier) const {
  if (!thumbnail_ || !earlier.thumbnail_) return {};
  const cv::Mat before = matOf(earlier.thumbnail_);
  const cv::Mat now = matOf(thumbnail_);
  const auto likenessAt = [&](cv::Point shift) {
    const cv::Rect shared = cv::Rect({}, now.size()) & cv::Rect(shift, now.size());
    if (4 * shared.area() < now.size().area()) return 0.0;
    return now(shared).dot(before(shared - shift)) / (cv::norm(now(shared)) * cv::norm(before(shared - shift)) + 1e-30);
  };
  constexpr double leastLead = 0.15;
  const double unmoved = likenessAt({});
  if (unmoved > 1 - leastLead) return {.likeness = unmoved};
  const cv::Point2d shift = cv::phaseCorrelate(before.clone(), now.clone());
  if (!std::isfinite(cv::norm(shift))) return {};
  return {cv::norm(shift) * factor_, likenessAt(shift) > greater(0.55, unmoved + leastLead), unmoved};
}

}  // namespace cellreel
