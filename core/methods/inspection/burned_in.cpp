#include "core/methods/inspection/burned_in.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <set>

// What is drawn has one level, crisp edges, and shapes that cells lack: rectangles, and thin strokes on a common line.
namespace cellreel {
namespace {

constexpr int shortestBar = 15;

cv::Rect widened(cv::Rect box, int across, int down) {
  return {box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down};
}

/// The bars and letters of one level, in a strip of the frame.
class Ink {
 public:
  /// Pixels are inked within `tolerance` of the way from the level to the background.
  Ink(cv::Mat strip, double level, double background, double tolerance)
      : strip_(std::move(strip)), level_(level), height_(std::abs(level - background)), tolerance_(tolerance) {
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(nearTheLevel(strip_, tolerance_), outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    for (const auto& outline : outlines)
      if (const cv::Rect box = cv::boundingRect(outline); isBar(outline, box))
        bars_.push_back(box);
      else if (isLetter(outline, box))
        letters_.push_back(box);
    std::ranges::sort(letters_, {}, &cv::Rect::x);
  }

  std::vector<cv::Rect> boxes() const {
    // So many are the specimen's own.
    constexpr std::size_t mostBars = 3;
    constexpr std::size_t mostLetters = 2000;
    std::vector<cv::Rect> found;
    if (bars_.size() > mostBars || letters_.size() > mostLetters) return found;
    for (const cv::Rect& bar : bars_) {
      if (crowded() && (bar.width < 2 * shortestBar || bar.height < 3)) continue;
      found.push_back(bar);
      const cv::Rect caption = widened(bar, bar.width / 2 + 10, greater(4 * bar.height, bar.width / 2) + 10);
      for (const cv::Rect& letter : letters_)
        if ((letter & caption) == letter) found.push_back(widened(letter, letter.height / 2, letter.height / 4));
    }
    for (const cv::Rect& letter : letters_)
      // Other frames have other digits.
      if (const auto line = lineFrom(letter)) found.push_back(widened(*line, line->height, line->height / 3));
    return found;
  }

 private:
  /// Clipped halos look like letters, and among many a few line up by chance.
  bool crowded() const { return letters_.size() > 20; }

  cv::Mat nearTheLevel(const cv::Mat& pixels, double share) const {
    cv::Mat near;
    cv::inRange(pixels, level_ - share * height_, level_ + share * height_, near);
    return near;
  }
  double inkedIn(cv::Rect box) const { return cv::countNonZero(nearTheLevel(strip_(box), tolerance_)); }
  double solidIn(cv::Rect box) const { return cv::countNonZero(nearTheLevel(strip_(box), 0.06)); }

  bool isBar(const std::vector<cv::Point>& outline, cv::Rect box) const {
    if (box.width < shortestBar || box.height < 2) return false;
    const double inked = inkedIn(box);
    const bool rectangle = cv::contourArea(outline) >= 0.92 * (box.width - 1) * (box.height - 1);
    const bool holdsText = inked < 0.95 * box.area() && box.height >= 10;
    return rectangle && box.width >= (holdsText ? 1.5 : 4) * box.height && solidIn(box) > 0.6 * inked;
  }

  bool isLetter(const std::vector<cv::Point>& outline, cv::Rect box) const {
    constexpr int lowest = 5;
    if (box.height < lowest || box.height > strip_.rows / 2 || box.width > 4 * box.height) return false;
    const double inked = inkedIn(box);
    const double strokeWidth = 2 * inked / cv::arcLength(outline, true);
    return strokeWidth < 0.45 * box.height && solidIn(box) > 0.35 * inked;
  }

  /// The text that starts with this letter, if at least two more of its height follow on its line.
  std::optional<cv::Rect> lineFrom(cv::Rect first) const {
    const int slack = 1 + first.height / 20;
    cv::Rect line = first;
    int alike = 0;
    for (const cv::Rect& letter : letters_) {
      const bool follows = letter.x >= line.br().x - 1 && letter.x <= line.br().x + first.height;
      if (!follows || std::abs(letter.br().y - first.br().y) > slack) continue;
      if (letter.height > first.height + slack || 5 * letter.height < 3 * first.height) continue;
      line |= letter;
      alike += letter.height >= first.height - slack || (first.height >= 10 && !crowded()) ? 1 : 0;
    }
    return alike >= (crowded() ? 3 : 2) && first.height >= 7 ? std::optional(line) : std::nullopt;
  }

  cv::Mat strip_;
  double level_;
  double height_;
  double tolerance_;
  std::vector<cv::Rect> bars_;
  std::vector<cv::Rect> letters_;
};

/// The level of the longest run of equal pixels that stands out. A bar is drawn in the display's white, which may lie
/// below the frame's highest value.
std::optional<double> levelOfLongestRun(const Still& still, cv::Range rows) {
  const FloatView values = still.frame.floats();
  std::optional<double> level;
  int longest = shortestBar;
  for (int y = rows.start; y < rows.end; y += 2)
    for (int x = 0; x < values.size.width; x += shortestBar / 2) {
      const float value = values(x, y);
      if (std::abs(value - still.median) < 0.3 * still.span) continue;
      const int first = x;
      while (x + 1 < values.size.width && values(x + 1, y) == value) ++x;
      if (x - first > longest) std::tie(longest, level) = std::pair(x - first, value);
    }
  return level;
}

}  // namespace

std::vector<cv::Rect> burnedInBoxesOf(const Still& still) {
  const int third = still.pixels.rows / 3;
  std::vector<cv::Rect> boxes;
  if (third == 0) return boxes;
  for (const cv::Range& rows : {cv::Range(0, third), cv::Range(still.pixels.rows - third, still.pixels.rows)}) {
    double lowest = 0;
    double highest = 0;
    cv::minMaxLoc(still.pixels.rowRange(rows), &lowest, &highest);
    for (const double level : std::set{lowest, highest, levelOfLongestRun(still, rows).value_or(highest)}) {
      if (std::abs(level - still.median) <= greater(0.3 * still.span, 10 * still.noise)) continue;
      // Soft or compressed letters need the wide tolerance, and those that touch bright cells the narrow one.
      for (const double tolerance : {0.4, 0.002})
        for (const cv::Rect& box : Ink(still.pixels.rowRange(rows), level, still.median, tolerance).boxes())
          boxes.push_back(widened(box, 3, 3) + cv::Point(0, rows.start));
    }
  }
  return boxes;
}

}  // namespace cellreel
