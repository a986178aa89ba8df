#include "core/methods/unmixing/spectra.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "core/base/error.hpp"

namespace cellreel {
namespace {

/// One column for each dye.
cv::Mat1d mixingOf(const Spectra& spectra) {
  cv::Mat1d mixing(spectra.channelCount(), spectra.dyeCount());
  for (int dye = 0; dye < mixing.cols; ++dye) cv::Mat1d(spectra.dyes[dye]).copyTo(mixing.col(dye));
  return mixing;
}

std::vector<std::vector<double>> rowsOfMatrix(const cv::Mat1d& matrix) {
  std::vector<std::vector<double>> rows(matrix.rows);
  for (int row = 0; row < matrix.rows; ++row) rows[row].assign(matrix[row], matrix[row] + matrix.cols);
  return rows;
}

}  // namespace

std::map<int, int> Spectra::dyesOfChannels() const {
  std::vector<std::tuple<double, int, int>> claims;
  for (int dye = 0; dye < dyeCount(); ++dye)
    for (int channel = 0; channel < channelCount(); ++channel)
      if (dyes[dye][channel] > 0)
        claims.emplace_back(-dyes[dye][channel] / cv::norm(dyes[dye], cv::NORM_L1), dye, channel);
  std::ranges::sort(claims);
  std::map<int, int> byChannel;
  std::vector<bool> placed(dyes.size());
  for (const auto& [share, dye, channel] : claims)
    if (!placed[dye] && byChannel.emplace(channel, dye).second) placed[dye] = true;
  return byChannel;
}

void requireEnoughChannels(int dyes, int channels) {
  if (dyes > channels)
    throw InputError(
        fmt::format("{0} dyes need at least {0} channels to be told apart, and the movie has {1}.", dyes, channels));
}

std::vector<double> withPeakOfOne(std::span<const double> spectrum) {
  const double peak = std::ranges::max(spectrum);
  std::vector<double> scaled(spectrum.size());
  std::ranges::transform(spectrum, scaled.begin(),
                         [&](double value) { return std::round(1e4 * value / peak) / 1e4 + 0; });
  return scaled;
}

std::vector<std::vector<double>> Spectra::separation() const {
  requireEnoughChannels(dyeCount(), channelCount());
  const cv::Mat1d mixing = mixingOf(*this);
  // A dim dye is no harder to tell apart than a bright one.
  cv::Mat1d directions = mixing.clone();
  for (int dye = 0; dye < dyeCount(); ++dye) cv::normalize(mixing.col(dye), directions.col(dye));
  cv::Mat1d strengths;
  cv::SVD::compute(directions, strengths);
  constexpr double mostNoiseGain = 1000;
  if (strengths(dyeCount() - 1) * mostNoiseGain <= strengths(0))
    throw InputError(
        "The matrix is singular, or nearly so: one dye's spectrum is zero or a mixture of the others', so the dyes "
        "cannot be told apart.");
  return rowsOfMatrix(mixing.inv(cv::DECOMP_SVD));
}

std::vector<std::vector<double>> Spectra::residues() const {
  const cv::Mat1d mixing = mixingOf(*this);
  return rowsOfMatrix(cv::Mat1d::eye(mixing.rows, mixing.rows) - mixing * mixing.inv(cv::DECOMP_SVD));
}

}  // namespace cellreel
