#include "core/methods/unmixing/blind_unmixing.hpp"

#include <fmt/format.h>

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "core/base/error.hpp"
#include "core/base/statistics.hpp"
#include "core/methods/mat.hpp"

namespace cellreel {
namespace {

/// Averaging neighbours quietens the noise, but would mix dyes that change from pixel to pixel.
bool variesSmoothly(const cv::Mat1f& frame) {
  if (frame.cols < 2) return false;
  cv::Scalar mean;
  cv::Scalar spread;
  cv::meanStdDev(frame, mean, spread);
  const double steps = cv::norm(frame.colRange(1, frame.cols), frame.colRange(0, frame.cols - 1), cv::NORM_L2SQR);
  return steps / static_cast<double>(frame.total()) < 1.5 * spread[0] * spread[0];
}

/// One row for each pixel.
cv::Mat1d pixelsAbove(const std::vector<double>& values, const std::vector<double>& levels) {
  const auto count = static_cast<int>(values.size() / levels.size());
  return cv::Mat1d(values).reshape(1, count) - cv::repeat(cv::Mat1d(levels).t(), count, 1);
}

/// The directions in which the pixels reach farthest from 0, as rows, and the mean square along each.
struct MainAxes {
  explicit MainAxes(const cv::Mat1d& pixels) { cv::eigen(pixels.t() * pixels / pixels.rows, squares, directions); }

  /// What lies beyond the dyes is noise. Without a spare channel, it is taken to be small.
  double noise(int dyes) const {
    return std::sqrt(greater(dyes < squares.rows ? squares(dyes) : 0, 1e-6 * squares(0)));
  }
  bool hold(int dyes) const { return squares(dyes - 1) > 4 * noise(dyes) * noise(dyes); }

  cv::Mat1d squares;
  cv::Mat1d directions;
};

/// The bright pixels in the space of the dyes, where they fill a cone whose edges are the spectra.
class Cone {
 public:
  Cone(const cv::Mat1d& pixels, double noise) : noise_(noise) {
    cv::reduce(pixels, axis_, 0, cv::REDUCE_AVG);
    cv::normalize(axis_, axis_);
    const std::vector<double> heights = cv::Mat(pixels * axis_.t());
    const double least = greater(8 * noise, 0.03 * quantile(heights, 0.999));
    for (int row = 0; row < pixels.rows; ++row)
      if (heights[row] > least) {
        points_.push_back(pixels.row(row));
        heights_.push_back(heights[row]);
      }
    if (points_.rows < 10 * pixels.cols) throw InputError("Too few pixels stand out from the noise to find the dyes.");
  }

  /// As rows. Each is the outermost in a random direction across those before; the widest of several tries is kept.
  cv::Mat1d edges() const {
    constexpr int tries = 12;
    cv::RNG chance(1);
    cv::Mat1d best;
    for (int attempt = 0; attempt < tries; ++attempt) {
      cv::Mat1d found;
      while (found.rows < points_.cols) {
        const cv::Mat1d known = found.empty() ? axis_ : found;
        cv::Mat1d direction(axis_.size());
        chance.fill(direction, cv::RNG::NORMAL, 0, 1);
        if (points_.cols > 1) direction -= direction * known.inv(cv::DECOMP_SVD) * known;
        cv::normalize(direction, direction);
        found.push_back(outermostAlong(direction));
      }
      if (best.empty() || std::abs(cv::determinant(found)) > std::abs(cv::determinant(best))) best = found;
    }
    return best;
  }

  /// Moves the edges until the cone is the narrowest that holds nearly all points. `unmixing` takes the amounts by the
  /// first edges to those by the new ones. It is to have a large determinant and give few negative amounts; these are
  /// split off as `allowed`, and an augmented Lagrangian ties them back.
  cv::Mat1d narrowestFrom(const cv::Mat1d& edges) const {
    constexpr int rounds = 80;
    constexpr int stepsInARound = 3;
    constexpr double costOfLyingOutside = 30;
    constexpr double softness = 0.05;
    const int dyes = points_.cols;
    const cv::Mat1d amounts = (points_ * edges.inv(cv::DECOMP_SVD)).t() / meanOfFinite(heights_);
    const double tie = costOfLyingOutside / points_.rows / softness;
    const cv::Mat1d solver = (cv::Mat1d::eye(dyes, dyes) + tie * amounts * amounts.t()).inv();
    cv::Mat1d unmixing = cv::Mat1d::eye(dyes, dyes);
    cv::Mat1d allowed = amounts.clone();
    cv::Mat1d dual = cv::Mat1d::zeros(amounts.size());
    for (int round = 0; round < rounds; ++round) {
      const cv::Mat1d uphill = unmixing + unmixing.inv().t();
      for (int step = 0; step < stepsInARound; ++step) {
        unmixing = (uphill + tie * (allowed + dual) * amounts.t()) * solver;
        // Each point's amounts keep their sum.
        for (int dye = 0; dye < dyes; ++dye) unmixing.col(dye) -= (cv::sum(unmixing.col(dye))[0] - 1) / dyes;
        const cv::Mat1d wanted = unmixing * amounts - dual;
        allowed = cv::max(wanted, 0.0) + cv::min(wanted + softness, 0.0);
        dual = allowed - wanted;
      }
    }
    return unmixing.inv().t() * edges;
  }

 private:
  /// The mean of the few points that lie farthest out beyond what their noise explains.
  cv::Mat1d outermostAlong(const cv::Mat1d& direction) const {
    const std::vector<double> along = cv::Mat(points_ * direction.t());
    const auto lean = [&](int point, double sign) { return (sign * along[point] - 3 * noise_) / heights_[point]; };
    std::vector<int> order(along.size());
    std::iota(order.begin(), order.end(), 0);
    const int farthest =
        std::ranges::max(order, {}, [&](int point) { return greater(lean(point, 1), lean(point, -1)); });
    const auto few = order.begin() + greater(3, points_.rows / 1000);
    std::ranges::partial_sort(order, few, {}, [&](int point) { return -lean(point, along[farthest] < 0 ? -1 : 1); });
    cv::Mat1d sum = cv::Mat1d::zeros(axis_.size());
    for (const int point : std::span(order.begin(), few)) sum += points_.row(point);
    return sum / sum.dot(axis_);
  }

  double noise_;
  cv::Mat1d axis_;
  cv::Mat1d points_;
  /// Along the axis.
  std::vector<double> heights_;
};

double middleChannelOf(const std::vector<double>& spectrum) {
  double moment = 0;
  double total = 0;
  for (std::size_t channel = 0; channel < spectrum.size(); ++channel) {
    moment += static_cast<double>(channel) * std::abs(spectrum[channel]);
    total += std::abs(spectrum[channel]);
  }
  return moment / total;
}

}  // namespace

void Mixtures::add(const std::vector<Frame>& channels) {
  constexpr double mostPixels = 30000;
  std::vector<cv::Mat1f> planes(channels.size());
  cv::Mat1b clipped = cv::Mat1b::zeros(channels.front().height(), channels.front().width());
  for (std::size_t channel = 0; channel < planes.size(); ++channel) {
    matOf(channels[channel]).convertTo(planes[channel], CV_32F);
    double lowest = 0;
    double highest = 0;
    cv::minMaxLoc(planes[channel], &lowest, &highest);
    // Cameras clip at a power of two, less one.
    if (highest >= 255 && highest > lowest && std::exp2(std::round(std::log2(highest))) == highest + 1)
      clipped |= planes[channel] == highest;
  }
  if (std::ranges::any_of(planes, variesSmoothly)) {
    for (cv::Mat1f& plane : planes) cv::blur(plane, plane, {3, 3});
    cv::dilate(clipped, clipped, cv::Mat());
  }
  const auto stride = static_cast<int>(std::ceil(std::sqrt(static_cast<double>(clipped.total()) / mostPixels)));
  for (int y = 0; y < clipped.rows; y += stride)
    for (int x = y / stride % stride; x < clipped.cols; x += stride)
      for (std::size_t channel = 0; clipped(y, x) == 0 && channel < planes.size(); ++channel)
        values_.push_back(planes[channel](y, x));
}

std::vector<double> Mixtures::darkest() const {
  std::vector<double> levels(channels_);
  if (values_.empty()) return levels;
  const cv::Mat1d pixels = pixelsAbove(values_, levels);
  cv::Mat1d totals;
  cv::reduce(pixels, totals, 1, cv::REDUCE_SUM);
  const cv::Mat dark = totals <= quantile(totals, 0.01);
  for (int channel = 0; channel < channels_; ++channel)
    levels[channel] = std::round(1000 * cv::mean(pixels.col(channel), dark)[0]) / 1000;
  return levels;
}

std::vector<double> Mixtures::background(int dyes) const {
  std::vector<double> none(channels_);
  if (values_.empty()) return none;
  std::vector<double> mean;
  cv::reduce(pixelsAbove(values_, none), mean, 0, cv::REDUCE_AVG);
  if (MainAxes(pixelsAbove(values_, mean)).hold(dyes)) return darkest();
  // Dark places beside too few dyes must not pass for one more.
  const std::vector<double> dark = darkest();
  return cv::sum(dark)[0] < 0.7 * cv::sum(mean)[0] ? dark : none;
}

Spectra Mixtures::findSpectra(int dyes, const std::vector<double>& background, bool smallestSimplex) const {
  if (values_.empty()) throw InputError("All pixels are saturated, so the dyes cannot be found.");
  const cv::Mat1d pixels = pixelsAbove(values_, background);
  const MainAxes axes(pixels);
  if (!axes.hold(dyes))
    throw InputError(fmt::format(
        "The channels do not show {} dyes that differ beyond the noise. Lower components, or give the matrix.", dyes));
  const cv::Mat1d space = axes.directions.rowRange(0, dyes);
  const Cone cone(pixels * space.t(), axes.noise(dyes));
  const cv::Mat1d found = (smallestSimplex ? cone.narrowestFrom(cone.edges()) : cone.edges()) * space;
  Spectra spectra{{}, background};
  for (int dye = 0; dye < dyes; ++dye) spectra.dyes.push_back(withPeakOfOne({found[dye], background.size()}));
  std::ranges::sort(spectra.dyes, {}, middleChannelOf);
  return spectra;
}

double Mixtures::unexplainedBy(const Spectra& spectra) const {
  if (values_.empty()) return 0;
  const cv::Mat1d pixels = pixelsAbove(values_, spectra.background);
  double squares = 0;
  for (const std::vector<double>& weights : spectra.residues())
    squares += cv::norm(pixels * cv::Mat1d(weights), cv::NORM_L2SQR);
  return std::sqrt(squares) / greater(cv::norm(pixels), 1e-30);
}

}  // namespace cellreel
