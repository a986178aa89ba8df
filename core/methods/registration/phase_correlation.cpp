#include "core/methods/registration/phase_correlation.hpp"

#include <opencv2/core.hpp>

#include "core/base/parallel.hpp"

namespace cellreel {
namespace {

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
    : size{cv::getOptimalDFTSize(frame.width()), cv::getOptimalDFTSize(frame.height())}, values(size.pixels()) {
  const HostTable<float> pixels = worker.fetchTable<float>(frame);
  const auto across = taperOver(frame.width());
  const auto down = taperOver(frame.height());
  cv::Mat_<float> padded(size.height, size.width, 0.F);
  worker.finish();
  for (int y = 0; y < frame.height(); ++y)
    for (int x = 0; x < frame.width(); ++x) padded(y, x) = pixels[y * frame.width() + x] * across[x] * down[y];
  cv::dft(padded, cv::Mat_<std::complex<float>>(size.height, size.width, values.data()), cv::DFT_COMPLEX_OUTPUT);
}

Point correlatePhases(const Spectrum& reference, Spectrum moving) {
  cv::Mat_<std::complex<float>> cross(moving.size.height, moving.size.width, moving.values.data());
  const auto across = lowPassOver(cross.cols);
  const auto down = lowPassOver(cross.rows);
  constexpr int rowsTogether = 32;
  parallelInStretches(cross.rows, rowsTogether, [&](int first, int end) {
    for (int y = first; y < end; ++y)
      // The inverse transform to real numbers reads only the left half.
      for (int x = 0; x <= cross.cols / 2; ++x) {
        const std::complex<double> product =
            std::complex<double>(cross(y, x)) * std::conj(std::complex<double>(reference.values[y * cross.cols + x]));
        const double length = std::sqrt(std::norm(product));
        cross(y, x) = product * (length > 0 ? across[x] * down[y] / length : 0);
      }
  });
  cv::Mat_<float> surface;
  cv::idft(cross, surface, cv::DFT_REAL_OUTPUT);
  surface = cv::abs(surface);
  cv::Point peak;
  cv::minMaxLoc(surface, nullptr, nullptr, nullptr, &peak);
  const auto refined = [&](int place, int length, int dx, int dy) {
    const auto height = [&](int side) {
      return std::log(surface((peak.y + side * dy + surface.rows) % surface.rows,
                              (peak.x + side * dx + surface.cols) % surface.cols) +
                      1e-12);
    };
    const double bend = 2 * height(0) - height(-1) - height(1);
    return (place > length / 2 ? place - length : place) + (bend > 0 ? (height(1) - height(-1)) / (2 * bend) : 0);
  };
  return {refined(peak.x, surface.cols, 1, 0), refined(peak.y, surface.rows, 0, 1)};
}

}  // namespace cellreel
