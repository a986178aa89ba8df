#include "core/methods/registration/phase_correlation.hpp"

#include <opencv2/core.hpp>

#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

using Complex = std::complex<float>;

/// OpenCV transforms a frame on one thread, so it is given the rows and then the columns in bands of this many.
constexpr int linesTogether = 16;

/// Fades the outer quarters only, so that a large jump keeps its overlap.
std::vector<float> taperOver(int length) {
  std::vector<float> taper(length);
  for (int index = 0; index < length; ++index)
    taper[index] = static_cast<float>(std::pow(
        std::sin(std::numbers::pi / 2 * lesser(1.0, 4 * (lesser(index, length - 1 - index) + 0.5) / length)), 2));
  return taper;
}

/// Weights that make the correlation's peak a Gaussian, which quietens noise and can be fitted exactly.
std::vector<float> lowPassOver(int length) {
  constexpr double peakSigma = 1.5;
  std::vector<float> weights(length);
  for (int index = 0; index < length; ++index)
    weights[index] = static_cast<float>(
        std::exp(-2 * std::pow(std::numbers::pi * peakSigma * lesser(index, length - index) / length, 2)));
  return weights;
}

}  // namespace

Spectrum::Spectrum(Worker& worker, const Frame& frame)
    : size{cv::getOptimalDFTSize(frame.width()), cv::getOptimalDFTSize(frame.height())},
      values(Size{columns(), size.height}.pixels()) {
  const HostTable<float> pixels = worker.fetchTable<float>(frame);
  const auto across = taperOver(frame.width());
  const auto down = taperOver(frame.height());
  worker.finish();
  cv::Mat_<Complex> byRow(size.height, size.width);
  parallelInStretches(size.height, linesTogether, [&](int first, int end) {
    cv::Mat_<float> band(end - first, size.width, 0.F);
    for (int y = first; y < lesser(end, frame.height()); ++y)
      for (int x = 0; x < frame.width(); ++x) band(y - first, x) = pixels[y * frame.width() + x] * across[x] * down[y];
    cv::dft(band, byRow.rowRange(first, end), cv::DFT_ROWS | cv::DFT_COMPLEX_OUTPUT);
  });
  const cv::Mat_<Complex> byColumn(columns(), size.height, values.data());
  parallelInStretches(columns(), linesTogether, [&](int first, int end) {
    cv::dft(byRow.colRange(first, end).t(), byColumn.rowRange(first, end), cv::DFT_ROWS);
  });
}

Point correlatePhases(const Spectrum& reference, const Spectrum& moving) {
  const int width = moving.size.width;
  const int height = moving.size.height;
  const auto across = lowPassOver(width);
  const auto down = lowPassOver(height);
  // The inverse transform to real numbers reads only the left half of each row.
  const cv::Mat_<Complex> byRow(height, width);
  parallelInStretches(moving.columns(), linesTogether, [&](int first, int end) {
    cv::Mat_<Complex> band(end - first, byRow.rows);
    for (int x = first; x < end; ++x)
      for (int y = 0; y < band.cols; ++y) {
        const std::complex<double> product = std::complex<double>(moving.values[x * band.cols + y]) *
                                             std::conj(std::complex<double>(reference.values[x * band.cols + y]));
        const double length = std::sqrt(std::norm(product));
        band(x - first, y) = product * (length > 0 ? across[x] * down[y] / length : 0);
      }
    cv::idft(band, band, cv::DFT_ROWS);
    cv::transpose(band, byRow.colRange(first, end));
  });
  cv::Mat_<float> surface(height, width);
  parallelInStretches(height, linesTogether, [&](int first, int end) {
    cv::Mat_<float> band = surface.rowRange(first, end);
    cv::idft(byRow.rowRange(first, end), band, cv::DFT_ROWS | cv::DFT_REAL_OUTPUT);
    band = cv::abs(band);
  });
  cv::Point peak;
  cv::minMaxLoc(surface, nullptr, nullptr, nullptr, &peak);
  const auto refined = [&](int place, int length, int dx, int dy) {
    const auto logAt = [&](int side) {
      return std::log(surface((peak.y + side * dy + surface.rows) % surface.rows,
                              (peak.x + side * dx + surface.cols) % surface.cols) +
                      1e-12);
    };
    const double bend = 2 * logAt(0) - logAt(-1) - logAt(1);
    return (place > length / 2 ? place - length : place) + (bend > 0 ? (logAt(1) - logAt(-1)) / (2 * bend) : 0);
  };
  return {refined(peak.x, surface.cols, 1, 0), refined(peak.y, surface.rows, 0, 1)};
}

}  // namespace cellreel
