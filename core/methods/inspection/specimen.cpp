#include "core/methods/inspection/specimen.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.hpp"
#include "core/base/text.hpp"
#include "core/methods/inspection/burned_in.hpp"
#include "core/methods/inspection/frame_statistics.hpp"
#include "core/methods/inspection/surround.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

int speckPixelsIn(const Still& still, op::SpeckRule rule, const Frame& shown) {
  cv::Mat usual;
  cv::inRange(still.pixels, rule.usualLevel - rule.leastHeight, rule.usualLevel + rule.leastHeight, usual);
  std::vector<cv::Point> places;
  cv::findNonZero(shown ? cv::Mat(~usual & matOf(shown)) : cv::Mat(~usual), places);
  const FloatView values = still.frame.floats();
  return static_cast<int>(std::ranges::count_if(
      places, [&](cv::Point at) { return rule.mended(values, at.x, at.y) != values(at.x, at.y); }));
}

/// Only glaring specks are mended, unless the camera has many hot pixels.
void chooseSpeckRule(const std::vector<Still>& stills, Specimen& specimen) {
  const Still& still = std::ranges::max(stills, {}, &Still::span);
  if (still.span == 0) return;
  const auto ruleFor = [&](double spans) {
    return op::SpeckRule{static_cast<float>(still.median), static_cast<float>(spans * still.span)};
  };
  const int slight = speckPixelsIn(still, ruleFor(1), specimen.shown);
  const bool many = slight > 12 + static_cast<int>(still.pixels.total() / 20'000);
  specimen.specks = ruleFor(many ? 1 : 3);
  if (const int pixels = many || slight == 0 ? slight : speckPixelsIn(still, ruleFor(3), specimen.shown); pixels > 0)
    specimen.notices.push_back(
        fmt::format("Hot pixels or specks cover {} px of a frame. Cells are found without them, but intensities are "
                    "measured as recorded.",
                    pixels));
}

/// Gathers what shows no specimen, and what it is.
class LeftOut {
 public:
  explicit LeftOut(const std::vector<Still>& stills) : stills_(stills) {}

  /// Counts only if `find` sees it in at least `fewest` frames.
  void add(const char* name, const std::function<cv::Mat(const Still&)>& find, std::size_t fewest) {
    std::vector<cv::Mat> masks(stills_.size());
    parallelFor(static_cast<int>(masks.size()), [&](int index) { masks[index] = find(stills_[index]); });
    std::erase_if(masks, [](const cv::Mat& mask) { return mask.empty(); });
    if (masks.size() < fewest) return;
    for (const cv::Mat& mask : masks) all_ = all_.empty() ? mask : all_ | mask;
    names_.emplace_back(name);
  }
  bool empty() const { return all_.empty(); }

  void describeIn(Specimen& specimen) const {
    const double percent = 100.0 * cv::countNonZero(all_) / static_cast<double>(all_.total());
    constexpr double mostPercent = 80;
    if (percent > mostPercent) return;
    specimen.shown = Frame::onHost({all_.cols, all_.rows}, PixelType::U8);
    cv::bitwise_not(all_, matOf(specimen.shown));
    specimen.notices.push_back(
        fmt::format("{:.2g}% of the frame shows no specimen and is left out: {}. To keep it, choose Cells > Use All "
                    "Pixels, or pass --all-pixels.",
                    percent, joined(names_, " and ")));
  }

 private:
  const std::vector<Still>& stills_;
  cv::Mat all_;
  std::vector<std::string> names_;
};

cv::Mat burnedInOf(const Still& still) {
  const std::vector<cv::Rect> boxes = burnedInBoxesOf(still);
  if (boxes.empty()) return {};
  cv::Mat mask = cv::Mat::zeros(still.pixels.size(), CV_8U);
  for (const cv::Rect& box : boxes) cv::rectangle(mask, box, maskOn, cv::FILLED);
  return mask;
}

/// A damaged frame may be marked as bad. If it is not, the work that needs it will say so.
Frame unlessDamaged(const Source& source, int time) {
  try {
    return source.read(time);
  } catch (const InputError&) {
    return {};
  }
}

double detailOf(const FrameLook& look) {
  return look.sharpness * look.contrast;
}

/// Blur spreads the light, while cells that bleach or die lose it. Cells that flatten lose their detail gradually.
std::optional<int> lossOfFocusIn(const Source& source, std::span<const Frame, 3> firstToLast, const Frame& shown) {
  constexpr double shareOfDetailLeft = 0.4;
  constexpr int fewestSharpFrames = 3;
  FrameStatistics sharp(firstToLast[0], shown);
  FrameStatistics blurred(firstToLast[1], shown);
  const double leastDetail = shareOfDetailLeft * detailOf(sharp);
  if (!sharp.showsSomething || detailOf(blurred) >= leastDetail ||
      detailOf(FrameStatistics(firstToLast[2], shown)) >= leastDetail)
    return {};
  int before = 0;
  int after = source.frameCount() / 2;
  while (after - before > 1) {
    const int between = (before + after) / 2;
    const Frame frame = unlessDamaged(source, between);
    if (!frame) return {};
    const FrameStatistics look(frame, shown);
    if (detailOf(look) >= leastDetail)
      std::tie(before, sharp) = std::tie(between, look);
    else
      std::tie(after, blurred) = std::tie(between, look);
  }
  const bool keepsItsLight =
      std::abs(blurred.brightness - sharp.brightness) < (sharp.brightness - sharp.background) / 4;
  const bool isSudden = detailOf(blurred) < shareOfDetailLeft * detailOf(sharp);
  return after >= fewestSharpFrames && keepsItsLight && isSudden ? std::optional(after) : std::nullopt;
}

}  // namespace

Specimen findSpecimen(const Source& source) {
  constexpr int smallestSide = 64;
  if (lesser(source.size().width, source.size().height) < smallestSide || source.isVolume()) return {};
  const std::set distinct{0, source.frameCount() / 2, source.frameCount() - 1};
  const std::vector<int> times(distinct.begin(), distinct.end());
  std::vector<Frame> frames(times.size());
  parallelFor(static_cast<int>(times.size()), [&](int index) { frames[index] = unlessDamaged(source, times[index]); });
  std::erase_if(frames, [](const Frame& frame) { return !frame; });
  std::vector<Still> stills(frames.begin(), frames.end());
  std::erase_if(stills, [](const Still& still) { return !still.fromCamera; });
  Specimen specimen;
  if (stills.empty()) return specimen;

  const std::size_t most = stills.size() / 2 + 1;
  LeftOut leftOut(stills);
  leftOut.add("dark corners", darkCornersOf, most);
  // Registration fills another border in each frame, and none in the first.
  if (leftOut.empty()) leftOut.add("a filled border", filledBorderOf, 1);
  leftOut.add("a burned-in scale bar or text", burnedInOf, most);
  if (!leftOut.empty()) leftOut.describeIn(specimen);
  for (Still& still : stills)
    if (specimen.shown) still = Still(still.frame, specimen.shown);
  chooseSpeckRule(stills, specimen);
  if (frames.size() == 3) specimen.focusLostAt = lossOfFocusIn(source, std::span(frames).first<3>(), specimen.shown);
  return specimen;
}

std::vector<std::vector<Point>> outlinesOfTheRest(const Frame& mask) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(~matOf(mask), contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::vector<std::vector<Point>> rings;
  for (const auto& contour : contours) {
    std::vector<Point>& ring = rings.emplace_back();
    for (const cv::Point2d corner : contour) ring.push_back({corner.x, corner.y});
  }
  return rings;
}

}  // namespace cellreel
