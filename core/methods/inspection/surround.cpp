#include "core/methods/inspection/surround.hpp"

#include <opencv2/imgproc.hpp>
#include <optional>
#include <set>

#include "core/base/statistics.hpp"

namespace cellreel {
namespace {

using Contour = std::vector<cv::Point>;

Contour largestOutlineIn(const cv::Mat& mask) {
  std::vector<Contour> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  return contours.empty() ? Contour()
                          : std::ranges::max(contours, {}, [](const Contour& each) { return cv::contourArea(each); });
}

int pixelsAlongTheEdge(const cv::Mat& pixels, double value) {
  int count = 0;
  for (const cv::Mat& edge : {pixels.row(0), pixels.row(pixels.rows - 1), pixels.col(0), pixels.col(pixels.cols - 1)})
    count += cv::countNonZero(edge == value);
  return count;
}

/// Nearly all of its length runs along the rows and columns.
bool isStepped(const Contour& corners) {
  double upright = 0;
  for (cv::Point last = corners.back(); const cv::Point corner : corners) {
    const cv::Point side = corner - std::exchange(last, corner);
    if (lesser(std::abs(side.x), std::abs(side.y)) <= 1) upright += cv::norm(side);
  }
  return upright > 0.9 * cv::arcLength(corners, true);
}

/// A dark background that the camera clips has this value too, but it is ragged, and lies between the cells as well.
cv::Mat borderFilledWith(const cv::Mat& pixels, double value) {
  if (pixelsAlongTheEdge(pixels, value) < lesser(pixels.rows, pixels.cols) / 2) return {};
  const cv::Mat others = pixels != value;
  const Contour outline = largestOutlineIn(others);
  if (outline.empty()) return {};
  Contour hull;
  cv::convexHull(outline, hull);
  const double area = cv::contourArea(outline);
  const bool plainShape =
      area > 0.8 * cv::contourArea(hull) && cv::arcLength(outline, true) < 1.25 * cv::arcLength(hull, true);
  if (area < 0.3 * static_cast<double>(pixels.total()) || !plainShape) return {};

  cv::Mat border(pixels.size(), CV_8U, cv::Scalar(maskOn));
  cv::fillPoly(border, std::vector{outline}, 0);
  const int filledWithin = cv::countNonZero(~(border | others));
  if (filledWithin > 0.01 * area || cv::countNonZero(border & others) > 0.02 * area) return {};
  // A glow that fades to nothing has a smooth outline too, but not a few straight sides, nor the steps of a mosaic.
  constexpr std::size_t mostCorners = 12;
  Contour corners;
  cv::approxPolyDP(outline, corners, 1.5, true);
  if (corners.size() > mostCorners && !isStepped(corners)) return {};
  // Interpolation darkens the first row of the specimen.
  cv::dilate(border, border, {});
  return border;
}

struct Circle {
  /// By least squares.
  explicit Circle(const Contour& points) {
    cv::Mat_<double> terms(0, 3);
    cv::Mat_<double> squares(0, 1);
    for (const cv::Point2d point : points) {
      terms.push_back(cv::Mat(cv::Matx13d(2 * point.x, 2 * point.y, 1)));
      squares.push_back(point.dot(point));
    }
    cv::Mat_<double> solution;
    cv::solve(terms, squares, solution, cv::DECOMP_SVD);
    centre = {solution(0), solution(1)};
    radius = std::sqrt(greater(0.0, solution(2) + centre.dot(centre)));
  }

  Contour near(Contour points, double tolerance) const {
    std::erase_if(points, [&](cv::Point2d point) { return std::abs(cv::norm(point - centre) - radius) > tolerance; });
    return points;
  }

  cv::Point2d centre;
  double radius = 0;
};

/// The median between two distances from a place; `otherwise` if the frame has no such pixels.
double levelOfRing(const cv::Mat_<float>& pixels, cv::Point2d centre, double inner, double outer, double otherwise) {
  std::vector<double> values;
  for (int y = 0; y < pixels.rows; ++y)
    for (int x = 0; x < pixels.cols; ++x)
      if (const double distance = cv::norm(cv::Point2d(x, y) - centre); distance >= inner && distance < outer)
        values.push_back(pixels(y, x));
  return values.empty() ? otherwise : median(values);
}

/// The circle that the edge of the bright part follows, if it does.
std::optional<Circle> rimOf(const cv::Mat& bright) {
  constexpr int fewestPoints = 30;
  Contour edge = largestOutlineIn(bright);
  const cv::Rect inner(1, 1, bright.cols - 2, bright.rows - 2);
  std::erase_if(edge, [&](cv::Point point) { return !inner.contains(point); });
  if (edge.size() < fewestPoints) return {};
  // Dark cells dent the edge.
  Circle rim(edge);
  for (const double share : {0.05, 0.02})
    if (const Contour near = rim.near(edge, 1 + share * rim.radius); near.size() >= fewestPoints) rim = Circle(near);
  const bool round = 10 * rim.near(edge, 1 + 0.01 * rim.radius).size() >= 7 * edge.size();
  const bool fillsTheFrame =
      rim.radius > 0.4 * lesser(bright.cols, bright.rows) && rim.radius < 0.7 * std::hypot(bright.cols, bright.rows);
  return round && fillsTheFrame && inner.contains(rim.centre) ? std::optional(rim) : std::nullopt;
}

}  // namespace

cv::Mat filledBorderOf(const Still& still) {
  double lowest = 0;
  double highest = 0;
  cv::minMaxLoc(still.pixels, &lowest, &highest);
  const bool white = highest == UINT8_MAX || highest == UINT16_MAX;
  for (const double value : std::set{lowest, 0.0, white ? highest : lowest})
    if (cv::Mat border = borderFilledWith(still.pixels, value); !border.empty()) return border;
  return {};
}

cv::Mat darkCornersOf(const Still& still) {
  constexpr int coarseSide = 256;
  const int factor = divideUp(greater(still.pixels.cols, still.pixels.rows), coarseSide);
  if (lesser(still.pixels.cols, still.pixels.rows) < 32 * factor) return {};
  cv::Mat reduced;
  cv::resize(still.pixels, reduced, {}, 1.0 / factor, 1.0 / factor, cv::INTER_NEAREST_EXACT);
  cv::Mat_<float> coarse = reduced;
  cv::medianBlur(coarse.clone(), coarse, 5);

  const cv::Point last(coarse.cols - 2, coarse.rows - 2);
  const double dark = std::min({coarse(1, 1), coarse(1, last.x), coarse(last.y, 1), coarse(last)});
  const double light = levelOfRing(coarse, last / 2, 0, 0.35 * lesser(last.x, last.y), dark) - dark;
  const auto rim = light > 2 * still.noise ? rimOf(coarse > dark + 0.35 * light) : std::nullopt;
  if (!rim) return {};

  const auto lightAt = [&](double share) {
    return levelOfRing(coarse, rim->centre, share * rim->radius - 1, share * rim->radius + 1, dark) - dark;
  };
  const double within = lightAt(0.88);
  if (within < 0.5 * light || lightAt(1.06) > 0.15 * within) return {};
  double share = 0.99;
  while (share > 0.9 && lightAt(share) < 0.9 * within) share -= 0.01;

  cv::Mat corners(still.pixels.size(), CV_8U, cv::Scalar(maskOn));
  cv::circle(corners, (rim->centre + cv::Point2d(0.5, 0.5)) * factor, cvRound((share * rim->radius - 1) * factor), 0,
             cv::FILLED);
  return corners;
}

}  // namespace cellreel
